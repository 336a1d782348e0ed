#include "models/train/train.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <memory>

#include "engine/base/file.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "models/built_in.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/json.h"
#include "tools/cli/measured_file.h"
#include "tools/cli/table.h"

namespace firstpick::cli {
namespace {

using models::DeviceModel;
using models::TrainingJob;

struct TrainFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  std::string out;
  std::string holdout;
  std::string base;
  std::vector<std::string> included;
  std::string omission_weight = "1";
  std::string credit;
};

// What the jobs point into.
struct Input {
  MeasuredFile file;
  Ranker ranker;
};

absl::StatusOr<std::vector<DeviceModel>> ReadModels(const std::string& name) {
  return name == "builtin" ? models::BuiltInModels() : models::ReadModelFile(name);
}

// A later model takes the place of an earlier one for the same catalogue, architecture and version.
void Put(std::vector<DeviceModel>& models, const DeviceModel& model) {
  std::erase_if(models, [&](const DeviceModel& other) {
    return other.catalog == model.catalog && other.architecture == model.architecture && other.version == model.version;
  });
  models.push_back(model);
}

// Before training takes minutes.
absl::Status CheckOutput(const TrainFlags& flags) {
  std::error_code ignored;
  for (const std::string& file : flags.files) {
    if (std::filesystem::equivalent(file, flags.out, ignored))
      return BadInput("%s: --out would replace an input", file);
  }
  const std::string folder = std::filesystem::path(flags.out).parent_path();
  if (!folder.empty() && !IsFolder(folder))
    return BadInput("%s: cannot write: there is no folder %s", flags.out, folder);
  return IsFolder(flags.out) ? BadInput("%s: cannot write: it is a folder", flags.out) : absl::OkStatus();
}

// One job for each architecture and version.
std::vector<TrainingJob> GroupIntoJobs(const std::deque<Input>& inputs) {
  std::vector<TrainingJob> jobs;
  for (const auto& [file, ranker] : inputs) {
    auto job = std::ranges::find_if(jobs, [&ranker = ranker](const TrainingJob& other) {
      return other.version == ranker.miopen_version() &&
             other.sources.front().device.architecture == ranker.device().architecture;
    });
    if (job == jobs.end()) {
      job = jobs.emplace(job);
      job->catalog = ranker.catalog(Operation::kConvolution);
      job->version = ranker.miopen_version();
    }
    job->sources.push_back({&file.records, &ranker.engine(Operation::kConvolution).rules(), ranker.device()});
  }
  return jobs;
}

struct Summary {
  std::string device;
  std::string version;
  int64_t records = 0;
  int64_t solvers = 0;
  int64_t trees = 0;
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

void Report(const TrainFlags& flags, std::span<const Summary> trained, int64_t bytes) {
  std::string out;
  if (flags.shared.json) {
    JsonWriter json(out);
    json.Object([&] {
      json.Field("file", flags.out);
      json.Field("bytes", bytes);
      json.Key("models").Objects(trained, [&](const Summary& model) {
        json.Field("device", model.device);
        json.Field("miopen_version", model.version);
        json.Field("records", model.records);
        json.Field("solvers", model.solvers);
        json.Field("trees", model.trees);
      });
    });
  } else {
    Table table({"device", "MIOpen", ">records", ">solvers", ">trees"});
    for (const Summary& model : trained) {
      table.AddRow({model.device, model.version, GroupDigits(model.records), GroupDigits(model.solvers),
                    GroupDigits(model.trees)});
    }
    table.AppendTo(out);
    absl::StrAppendFormat(&out, "Wrote %s (%s). Use it with --model.\n", flags.out, FormatBytes(bytes));
  }
  Print(out);
}

absl::StatusOr<Exit> Train(const TrainFlags& flags) {
  FP_RETURN_IF_ERROR(CheckOutput(flags));
  FP_ASSIGN_OR_RETURN(const std::optional<Holdout> holdout, ParseOptionalHoldout(flags.holdout));
  const float omission_weight = ParseNumber<float>(flags.omission_weight).value_or(-1);
  if (!(omission_weight >= 0 && omission_weight <= 10)) {
    return BadInput("--omission-weight: %s is not a number from 0 to 10", Quoted(flags.omission_weight));
  }
  FP_ASSIGN_OR_RETURN(const auto bases, flags.base.empty() ? std::vector<DeviceModel>() : ReadModels(flags.base));
  std::vector<DeviceModel> output = bases;
  for (const std::string& name : flags.included) {
    FP_ASSIGN_OR_RETURN(const std::vector<DeviceModel> included, ReadModels(name));
    for (const DeviceModel& model : included) Put(output, model);
  }
  std::deque<Input> inputs;
  for (const std::string& path : flags.files) {
    FP_ASSIGN_OR_RETURN(MeasuredFile file, OpenMeasuredFile(path, flags.shared));
    file.options.use_model = false;
    FP_ASSIGN_OR_RETURN(Ranker ranker, OpenRanker(file.options));
    inputs.push_back({std::move(file), std::move(ranker)});
  }

  std::vector<Summary> trained;
  for (TrainingJob& job : GroupIntoJobs(inputs)) {
    const Device& device = job.sources.front().device;
    ProgressBar bar("training " + device.Name());
    job.holdout = holdout;
    job.bases = models::NearestModels(bases, job.catalog, device, job.version);
    job.omission_weight = omission_weight;
    job.credit = flags.credit;
    job.report_progress = [&](double done) { bar.Update(done); };
    FP_ASSIGN_OR_RETURN(const DeviceModel model, models::Train(job));
    trained.push_back(Summarise(model));
    Put(output, model);
  }
  const std::string bytes = models::SerializeModels(output);
  FP_RETURN_IF_ERROR(WriteFileAtomically(flags.out, bytes));
  Report(flags, trained, std::ssize(bytes));
  return Exit::kFine;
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
          "With only a few hundred records, adapt the built-in model rather than starting afresh:\n"
          "  firstpick train ~/.config/miopen/gfx942130.HIP.*.ufdb.txt --base builtin --out my.fpm\n"
          "  firstpick rank --device mi300x --model my.fpm PROBLEM",
      .flags = {{"FINDDB", "", "Find-dbs, plain or .bz2.", &flags->files, true},
                {"--out", "FILE", "The model file to write.", &flags->out, true},
                {"--base", "MODEL", "Adapt a model file, or `builtin`; its other models are kept.", &flags->base},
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
