#include <memory>

#include "cli/adaptation_check.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/json.h"
#include "engine/io/table.h"
#include "models/serve/model_file.h"
#include "output/score_output.h"

namespace firstpick::cli {
namespace {

using models::DeviceModel;

struct TrainFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string out;
  std::string holdout;
  std::string base;
  std::vector<std::string> included;
  std::string omission_weight = "1";
  std::string credit;
  bool force = false;
};

struct Summary {
  std::string device;
  std::string version;
  int64_t records = 0;
  int64_t solvers = 0;
  int64_t trees = 0;
  std::optional<AdaptationCheck> check = {};
};

Summary Summarise(const DeviceModel& model) {
  Summary summary{model.DeviceName(model.units.front()), FormatVersion(model.version), 0, std::ssize(model.solvers), 0};
  for (const models::TrainingFile& file : model.data) summary.records += file.records;
  for (const models::SolverModel& solver : model.solvers) {
    summary.trees +=
        static_cast<int64_t>((solver.correction.blocks.size() + solver.spread.blocks.size()) * models::kTreesPerBlock);
  }
  return summary;
}

void WriteCheck(JsonWriter& json, const AdaptationCheck& check) {
  for (const auto& [name, score] : {std::pair("before", &check.before), std::pair("after", &check.after)}) {
    json.Key(name).Object([&json, score = score] {
      json.Field("records", score->records);
      json.Field("regret", score->Regret());
      json.Field("top1", score->Top1());
      json.Field("time_error", score->TimeError());
    });
  }
  json.Field("worse", check.Objection().has_value());
}

// `bytes` is nothing if no file was written.
std::string AsJson(const std::string& file, std::span<const Summary> trained, std::optional<int64_t> bytes) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("file", bytes ? std::optional(file) : std::nullopt);
    json.Field("bytes", bytes);
    json.Key("models").Objects(trained, [&](const Summary& model) {
      json.Field("device", model.device);
      json.Field("miopen_version", model.version);
      json.Field("records", model.records);
      json.Field("solvers", model.solvers);
      json.Field("trees", model.trees);
      if (model.check) WriteCheck(json, *model.check);
    });
  });
  return out;
}

std::string AsText(const std::string& file, std::span<const Summary> trained, std::optional<int64_t> bytes) {
  Table models({"device", "MIOpen", ">records", ">solvers", ">trees"});
  Table checks({"on unseen layers", "", ">records", ">regret", ">top-1", ">time error"});
  bool checked = false;
  for (const Summary& model : trained) {
    models.AddRow({model.device, model.version, GroupDigits(model.records), GroupDigits(model.solvers),
                   GroupDigits(model.trees)});
    if (!model.check) continue;
    checked = true;
    for (const auto& [name, score] :
         {std::pair("before", &model.check->before), std::pair("after", &model.check->after)}) {
      checks.AddRow({model.device, name, GroupDigits(score->records), FormatRegret(score->Regret()),
                     FormatShare(score->Top1()), FormatShare(score->TimeError())});
    }
  }
  std::string out;
  models.AppendTo(out);
  if (checked) checks.AppendTo(out += '\n');
  if (bytes) absl::StrAppendFormat(&out, "Wrote %s (%s). Use it with --model.\n", file, FormatBytes(*bytes));
  return out;
}

// Trains the group's model into `output`.
absl::StatusOr<Summary> TrainGroup(TrainingGroup& group, const Models& bases, Models& output) {
  models::TrainingJob& job = group.job;
  const Device& device = job.sources.front().device;
  job.bases = models::NearestModels(bases, job.catalog, device, job.version);
  std::optional<AdaptationCheck> check;
  if (!job.bases.empty()) {
    ProgressBar bar("checking " + device.Name());
    FP_ASSIGN_OR_RETURN(check, CheckAdaptation(group, bases, [&](double done) { bar.Update(done); }));
  }
  if (!job.bases.empty() && !check) PrintNote(device.Name() + ": too few layers to check the adapted model on");

  ProgressBar bar("training " + device.Name());
  job.report_progress = [&](double done) { bar.Update(done); };
  FP_ASSIGN_OR_RETURN(const DeviceModel model, models::Train(job));
  PutModel(output, model);
  Summary summary = Summarise(model);
  summary.check = std::move(check);
  return summary;
}

// Says so of each model that is worse than its base.
bool AnyIsWorse(std::span<const Summary> trained, bool force) {
  bool any = false;
  for (const Summary& model : trained) {
    const std::optional<std::string> objection = model.check ? model.check->Objection() : std::nullopt;
    if (!objection) continue;
    any = true;
    const std::string finding =
        absl::StrFormat("%s: the adapted model is worse than its base: %s", model.device, *objection);
    force ? PrintWarning(finding) : PrintError(finding + ". Nothing was written; --force overrides");
  }
  return any;
}

absl::StatusOr<Exit> Train(const TrainFlags& flags) {
  FP_RETURN_IF_ERROR(CheckOutputPath("--out", flags.out, flags.files));
  FP_ASSIGN_OR_RETURN(const std::optional<Holdout> holdout, ParseOptionalHoldout(flags.holdout));
  const float omission_weight = ParseNumber<float>(flags.omission_weight).value_or(-1);
  if (!(omission_weight >= 0 && omission_weight <= 10)) {
    return BadInput("--omission-weight: %s is not a number from 0 to 10", Quoted(flags.omission_weight));
  }
  FP_ASSIGN_OR_RETURN(const Models bases, flags.base.empty() ? Models() : ReadModels(flags.base));
  Models output = bases;
  for (const std::string& name : flags.included) {
    FP_ASSIGN_OR_RETURN(const Models included, ReadModels(name));
    for (const DeviceModel& model : included) PutModel(output, model);
  }
  FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs, OpenTrainingInputs(flags.files, flags.shared));

  std::vector<Summary> trained;
  for (TrainingGroup& group : GroupForTraining(inputs, [](const TrainingInput&) { return true; })) {
    group.job.holdout = holdout;
    group.job.omission_weight = omission_weight;
    group.job.credit = flags.credit;
    FP_ASSIGN_OR_RETURN(trained.emplace_back(), TrainGroup(group, bases, output));
  }
  std::optional<int64_t> written;
  if (!AnyIsWorse(trained, flags.force) || flags.force) {
    const std::string bytes = models::SerializeModels(output);
    FP_RETURN_IF_ERROR(WriteFileAtomically(flags.out, bytes));
    written = std::ssize(bytes);
  }
  Print(flags.shared.json ? AsJson(flags.out, trained, written) : AsText(flags.out, trained, written));
  return written ? Exit::kFine : Exit::kFindings;
}

}  // namespace

Command TrainCommand() {
  const auto flags = std::make_shared<TrainFlags>();
  Command command{
      .name = "train",
      .summary = "Fit a time model to measurements.",
      .details =
          "Files of one architecture and MIOpen version make one model. Give them oldest first: where they repeat a\n"
          "problem, the later time counts for more. The same input always gives the same file.\n"
          "With only a few hundred records, adapt the built-in model rather than starting afresh. It is scored\n"
          "before and after on layers that it did not see, and refused with status 1 if it got worse:\n"
          "  firstpick train ~/.config/miopen/gfx942130.HIP.*.ufdb.txt --base builtin --out my.fpm\n"
          "  firstpick rank --device mi300x --model my.fpm PROBLEM",
      .flags = {{"FINDDB", "", "Find-dbs, plain or .bz2.", &flags->files, true},
                {"--out", "FILE", "The model file to write.", &flags->out, true},
                {"--base", "MODEL", "Adapt a model file, or `builtin`; its other models are kept.", &flags->base},
                {"--force", "", "Write the adapted model even if it is worse than its base.", &flags->force},
                {"--include", "MODEL", "Copy this file's models into the output too. Repeatable.", &flags->included},
                {"--holdout", "I/N", "Leave out part I of N of the layers, for `eval --holdout`.", &flags->holdout},
                {"--omission-weight", "W", "Default 1. Lower it if records often lack solvers that were never tried.",
                 &flags->omission_weight},
                {"--credit", "TEXT", "Whose data this is; stored in the file.", &flags->credit}},
      .run = [flags] { return Train(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
