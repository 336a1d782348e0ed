#include "workflows/learning/eval.h"

#include <algorithm>
#include <set>

#include "engine/base/status.h"
#include "engine/io/file.h"
#include "firstpick/calibration.h"
#include "workflows/learning/curve.h"
#include "workflows/learning/replay.h"
#include "workflows/shapes.h"

namespace firstpick::workflows {
namespace {

Models Without(std::string_view architecture, Models models) {
  std::erase_if(models, [&](const models::DeviceModel& model) {
    return model.architecture == architecture || model.HasLearnedOn(architecture);
  });
  return models;
}

class Evaluation {
 public:
  Evaluation(const EvalRequest& request, const Notify& notify, const Progress& progress)
      : request_(request), notify_(notify), progress_(progress) {}

  absl::Status ScoreEach(const Models& models) {
    for (const std::string& path : request_.files) {
      FP_ASSIGN_OR_RETURN(const MeasuredFile file, OpenMeasuredFile(path, request_.choices, notify_));
      FP_ASSIGN_OR_RETURN(const Ranker ranker, RankerFor(file, models));
      for (const std::string& note : ranker.notes()) notify_(note);
      AddFile(ranker, file);
      if (request_.leave_device_out)
        FP_RETURN_IF_ERROR(AddReplay(ranker, file, Without(file.device.architecture, models)));
    }
    return absl::OkStatus();
  }

  absl::Status ScoreEachAsItIsLearned(const Models& models) {
    for (const std::string& path : request_.files) {
      FP_ASSIGN_OR_RETURN(const auto inputs, OpenTrainingInputs(std::array{path}, request_.choices, notify_));
      const MeasuredFile& file = inputs.front().file;
      const Models others = Without(file.device.architecture, models);
      FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::CreateWithModels(file.options, others));
      AddFile(ranker, file);
      FP_ASSIGN_OR_RETURN(scores_.back().groups,
                          LearningCurve(inputs.front(), others, request_.holdout.value_or(Holdout()), progress_));
      FP_RETURN_IF_ERROR(AddReplay(ranker, file, others));
    }
    return absl::OkStatus();
  }

  absl::Status ScoreEachOnItsPast(Models bases) {
    FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs,
                        OpenTrainingInputs(request_.files, request_.choices, notify_));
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

  std::vector<FileScore> scores() && { return std::move(scores_); }

 private:
  // Of the environment only the cache folder counts, for its calibration.
  absl::StatusOr<Ranker> RankerFor(const MeasuredFile& file, const Models& models) const {
    if (request_.leave_device_out) {
      return Ranker::CreateWithModels(file.options, Without(file.device.architecture, models));
    }
    Options options = file.options;
    const std::string cache = request_.choices.options.environment.value_or(Environment()).CacheFolder();
    options.environment = Environment().WithDefault("FIRSTPICK_CACHE", cache);
    options.use_databases = false;
    if (options.model_file == "builtin") return Ranker::CreateWithModels(file.options, models);
    FP_ASSIGN_OR_RETURN(Ranker ranker, Ranker::Create(options));
    const std::string& model = ranker.catalogue_info(Operation::kConvolution).model;
    if (options.use_model && options.model_file.empty() &&
        PathExists(CalibrationPath(*options.environment, model, file.device.architecture))) {
      notify_("scoring with this machine's calibration; --model builtin leaves it out");
    }
    return ranker;
  }

  bool WasTrainedOnAnInput(const models::DeviceModel& model) const {
    return std::ranges::any_of(request_.files, [&](const std::string& path) {
      // The same find-db may be packed or not.
      return std::ranges::any_of(model.data, [name = BaseName(path)](const models::TrainingFile& data) {
        return data.name.starts_with(name) || name.starts_with(data.name);
      });
    });
  }

  absl::Status ScoreOnPast(const MeasuredFile& file, std::span<TrainingGroup> past, Models models) {
    std::set<uint64_t> seen_layers;
    for (auto& [inputs, job] : past) {
      job.holdout = request_.holdout;
      job.bases = models::NearestModels(models, job.catalog, job.sources.front().device, job.version);
      job.report_progress =
          std::bind_front(progress_, absl::StrFormat("training for %s", BaseName(file.records.path())));
      FP_ASSIGN_OR_RETURN(const models::DeviceModel trained, models::Train(job));
      PutModel(models, trained);
      for (const TrainingInput* const input : inputs) {
        const FindDb& records = input->file.records;
        for (size_t i = 0; i < records.size(); ++i) seen_layers.insert(LayerHash(records[i].problem()));
      }
    }
    FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::CreateWithModels(file.options, models));
    AddFile(ranker, file);
    AddGroup("new layers", ranker, file.records, [&](const Problem& p) { return !seen_layers.contains(LayerHash(p)); });
    return absl::OkStatus();
  }

  bool IsScored(const Ranker& ranker, const Problem& problem) const {
    return ranker.catalogue_info(Operation::kConvolution).Serves(OperationOf(problem)) &&
           (!request_.holdout || request_.holdout->Contains(problem));
  }

  Score ScoreSome(const Ranker& ranker, const FindDb& records, const ProblemFilter& wanted) const {
    return ScoreProblems(ranker.engine(Operation::kConvolution), records,
                         [&](const Problem& problem) { return IsScored(ranker, problem) && wanted(problem); });
  }

  absl::Status AddReplay(const Ranker& ranker, const MeasuredFile& file, const Models& models) {
    FP_ASSIGN_OR_RETURN(const std::vector<FileScore::Group> groups,
                        Replay(file, models, [&](const Problem& problem) { return IsScored(ranker, problem); }));
    std::ranges::copy(groups, std::back_inserter(scores_.back().groups));
    return absl::OkStatus();
  }

  void AddFile(const Ranker& ranker, const MeasuredFile& file) {
    const FindDb& records = file.records;
    scores_.push_back({file.path,
                       ranker.device().Name(),
                       FormatVersion(ranker.miopen_version()),
                       ScoreSome(ranker, records, [](const Problem&) { return true; }),
                       {}});
    if (!request_.by_shape) return;
    for (const std::string_view shape : kShapes) {
      AddGroup(shape, ranker, records, [&](const Problem& problem) { return ShapeOf(problem) == shape; });
    }
  }

  void AddGroup(std::string_view name, const Ranker& ranker, const FindDb& records, const ProblemFilter& in_group) {
    Score score = ScoreSome(ranker, records, in_group);
    if (score.records > 0) scores_.back().groups.push_back({std::string(name), std::move(score)});
  }

  const EvalRequest& request_;
  const Notify& notify_;
  const Progress& progress_;
  std::vector<FileScore> scores_;
};

}  // namespace

absl::StatusOr<std::vector<FileScore>> Evaluate(const EvalRequest& request, const Notify& notify,
                                                const Progress& progress) {
  const Options& options = request.choices.options;
  if (int{request.leave_device_out || request.curve} + int{request.train_on_past} + int{!options.use_model} > 1) {
    return BadInput("give only one of --leave-device-out, --curve, --train-on-past and --no-model");
  }
  if (request.curve && (!request.holdout || request.holdout->parts < 2 || request.by_shape)) {
    return BadInput("--curve needs layers to score on, as in --holdout 1/5, and does not go with --by-shape");
  }
  if (!options.databases.empty()) notify("--db is not used: a ranker is always scored with databases off");
  FP_ASSIGN_OR_RETURN(const Models models, options.use_model ? ReadModels(options.model_file) : Models());
  Evaluation evaluation(request, notify, progress);
  FP_RETURN_IF_ERROR(request.curve           ? evaluation.ScoreEachAsItIsLearned(models)
                     : request.train_on_past ? evaluation.ScoreEachOnItsPast(models)
                                             : evaluation.ScoreEach(models));
  return std::move(evaluation).scores();
}

}  // namespace firstpick::workflows
