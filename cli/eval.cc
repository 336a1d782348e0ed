#include <algorithm>
#include <memory>
#include <set>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/training.h"
#include "engine/base/status.h"
#include "engine/io/file.h"
#include "models/serve/model_file.h"
#include "output/score_output.h"

namespace firstpick::cli {
namespace {

struct EvalFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string holdout;
  bool leave_device_out = false;
  bool train_on_past = false;
  bool by_shape = false;
  std::string plot;
};

constexpr auto kShapes = std::to_array<std::string_view>({"1x1", "3x3", "other filter", "grouped", "3D", "GEMM"});

std::string_view ShapeOf(const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return "GEMM";
  if (p->dims == 3) return "3D";
  if (p->groups > 1) return "grouped";
  if (p->filter == Extent{1, 1, 1}) return "1x1";
  return p->filter == Extent{1, 3, 3} ? "3x3" : "other filter";
}

class Evaluation {
 public:
  Evaluation(const EvalFlags& flags, std::optional<Holdout> holdout) : flags_(flags), holdout_(holdout) {}

  absl::Status ScoreEach(const Models& models) {
    for (const std::string& path : flags_.files) {
      FP_ASSIGN_OR_RETURN(const MeasuredFile file, OpenMeasuredFile(path, flags_.shared));
      Models allowed = models;
      if (flags_.leave_device_out) {
        std::erase_if(allowed, [&](const models::DeviceModel& model) {
          return model.architecture == file.device.architecture || model.HasLearnedOn(file.device.architecture);
        });
      }
      FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::CreateWithModels(file.options, allowed));
      for (const std::string& note : ranker.notes()) PrintNote(note);
      AddFile(ranker, file.records);
    }
    return absl::OkStatus();
  }

  absl::Status ScoreEachOnItsPast(Models bases) {
    FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs, OpenTrainingInputs(flags_.files, flags_.shared));
    std::erase_if(bases, [&](const models::DeviceModel& model) { return WasTrainedOnAnInput(model); });
    std::set<const TrainingInput*> earlier;
    for (const TrainingInput& input : inputs) {
      std::vector<TrainingGroup> past = GroupForTraining(inputs, [&](const TrainingInput& other) {
        return earlier.contains(&other) && other.rules.device().architecture == input.rules.device().architecture;
      });
      if (!past.empty()) FP_RETURN_IF_ERROR(ScoreOnPast(input.file, past, bases));
      earlier.insert(&input);
    }
    if (scores_.empty())
      return BadInput("--train-on-past needs two or more files of one architecture, the oldest first");
    return absl::OkStatus();
  }

  std::span<const FileScore> scores() const { return scores_; }

 private:
  bool WasTrainedOnAnInput(const models::DeviceModel& model) const {
    return std::ranges::any_of(flags_.files, [&](const std::string& path) {
      // The same find-db may be packed or not.
      return std::ranges::any_of(model.data, [name = BaseName(path)](const models::TrainingFile& data) {
        return data.name.starts_with(name) || name.starts_with(data.name);
      });
    });
  }

  absl::Status ScoreOnPast(const MeasuredFile& file, std::span<TrainingGroup> past, Models models) {
    std::set<uint64_t> seen_layers;
    for (auto& [inputs, job] : past) {
      ProgressBar bar(absl::StrFormat("training for %s", BaseName(file.records.path())));
      job.holdout = holdout_;
      job.bases = models::NearestModels(models, job.catalog, job.sources.front().device, job.version);
      job.report_progress = [&](double done) { bar.Update(done); };
      FP_ASSIGN_OR_RETURN(const models::DeviceModel trained, models::Train(job));
      PutModel(models, trained);
      for (const TrainingInput* const input : inputs) {
        const FindDb& records = input->file.records;
        for (size_t i = 0; i < records.size(); ++i) seen_layers.insert(LayerHash(records[i].problem()));
      }
    }
    FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::CreateWithModels(file.options, models));
    AddFile(ranker, file.records);
    AddGroup("new layers", ranker, file.records, [&](const Problem& p) { return !seen_layers.contains(LayerHash(p)); });
    return absl::OkStatus();
  }

  void AddFile(const Ranker& ranker, const FindDb& records) {
    scores_.push_back({records.path(),
                       ranker.device().Name(),
                       FormatVersion(ranker.miopen_version()),
                       ScoreRanker(ranker.engine(Operation::kConvolution), records, holdout_),
                       {}});
    if (!flags_.by_shape) return;
    for (const std::string_view shape : kShapes) {
      AddGroup(shape, ranker, records, [&](const Problem& problem) { return ShapeOf(problem) == shape; });
    }
  }

  void AddGroup(std::string_view name, const Ranker& ranker, const FindDb& records, const ProblemFilter& in_group) {
    Score score = ScoreProblems(ranker.engine(Operation::kConvolution), records, [&](const Problem& problem) {
      return (!holdout_ || holdout_->Contains(problem)) && in_group(problem);
    });
    if (score.records > 0) scores_.back().groups.push_back({std::string(name), std::move(score)});
  }

  const EvalFlags& flags_;
  std::optional<Holdout> holdout_;
  std::vector<FileScore> scores_;
};

absl::StatusOr<Exit> Eval(const EvalFlags& flags) {
  FP_ASSIGN_OR_RETURN(const std::optional<Holdout> holdout, ParseOptionalHoldout(flags.holdout));
  const SharedFlags& shared = flags.shared;
  if (int{flags.leave_device_out} + int{flags.train_on_past} + int{shared.no_model} > 1) {
    return BadInput("give only one of --leave-device-out, --train-on-past and --no-model");
  }
  if (!flags.plot.empty()) FP_RETURN_IF_ERROR(CheckOutputPath("--plot", flags.plot, flags.files));
  if (!shared.databases.empty()) PrintNote("--db is not used: a ranker is always scored with databases off");
  FP_ASSIGN_OR_RETURN(const Models models, shared.no_model        ? Models()
                                           : shared.model.empty() ? ReadModels("builtin")
                                                                  : models::ReadModelFile(shared.model));
  Evaluation evaluation(flags, holdout);
  FP_RETURN_IF_ERROR(flags.train_on_past ? evaluation.ScoreEachOnItsPast(models) : evaluation.ScoreEach(models));
  Print(shared.json ? ScoresAsJson(evaluation.scores()) : ScoresAsTables(evaluation.scores()));
  if (!flags.plot.empty()) FP_RETURN_IF_ERROR(WriteFileAtomically(flags.plot, ScoresAsPlot(evaluation.scores())));
  return Exit::kFine;
}

}  // namespace

Command EvalCommand() {
  const auto flags = std::make_shared<EvalFlags>();
  Command command{
      .name = "eval",
      .summary = "Score the ranker against measured times, with databases off.",
      .details =
          "Figures (entries with a time of zero are dropped first):\n"
          "  regret      geometric mean of time(pick) / time(best), among the solvers that a record lists\n"
          "  least       the regret of a perfect ranker under the same rules, which may veto a record's best\n"
          "  top-1       records where the pick is the best; over 2x: where it is more than twice as slow\n"
          "  unlisted    records whose first pick has no entry; regret alone hides these\n"
          "  recall      entries that the rules admit\n"
          "  workspace   admitted entries whose workspace is at least the recorded one, and within 1 KiB of it\n"
          "  time error  median of |predicted / measured - 1|\n"
          "  coverage    measured times inside the 80% interval\n"
          "  confidence  the mean claimed chance that the first pick is within 5%; near best: how often it is\n"
          "  shortlist   the mean length of `rank --shortlist`; its regret: that of the best of it\n\n"
          "Without --miopen-version, a file's version comes from its name, or else from its entries.\n"
          "A model flatters itself on the layers that it was trained on. For a fair score:\n"
          "  firstpick train my.ufdb.txt --holdout 1/5 --out my.fpm\n"
          "  firstpick eval my.ufdb.txt --holdout 1/5 --model my.fpm",
      .flags = {{"FINDDB", "", "Find-dbs, plain or .bz2.", &flags->files, true},
                {"--holdout", "I/N", "Score only part I of N of the layers.", &flags->holdout},
                {"--leave-device-out", "", "Score each file as if its architecture had no model.",
                 &flags->leave_device_out},
                {"--train-on-past", "", "Score each file by a model adapted to the files before it.",
                 &flags->train_on_past},
                {"--by-shape", "", "Add a row for each kind of shape.", &flags->by_shape},
                {"--plot", "FILE", "Draw predicted against measured times, as SVG.", &flags->plot}},
      .run = [flags] { return Eval(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  flags->shared.AddLayerFlags(command);
  return command;
}

}  // namespace firstpick::cli
