#include "workflows/learning/train.h"

#include "engine/base/parallel.h"
#include "engine/base/status.h"
#include "engine/io/output_file.h"
#include "models/serve/model_file.h"

namespace firstpick::workflows {
namespace {

using models::DeviceModel;

TrainedModel Summarise(const DeviceModel& model) {
  TrainedModel summary{model.DeviceName(model.units.front()), model.version, 0, std::ssize(model.solvers), 0};
  for (const models::TrainingFile& file : model.data) summary.records += file.records;
  for (const models::SolverModel& solver : model.solvers) {
    summary.trees +=
        static_cast<int64_t>((solver.correction.blocks.size() + solver.spread.blocks.size()) * models::kTreesPerBlock);
  }
  return summary;
}

}  // namespace

absl::StatusOr<TrainedModel> TrainGroup(TrainingGroup& group, const Models& bases, Models& output, const Notify& notify,
                                        const Progress& progress) {
  models::TrainingJob& job = group.job;
  const std::string device = job.sources.front().device.Name();
  job.bases = models::NearestModels(bases, job.catalog, job.sources.front().device, job.version);
  job.report_progress = std::bind_front(progress, "training " + device);
  absl::StatusOr<models::DeviceModel> trained;
  absl::StatusOr<std::optional<GainCheck>> checked = std::nullopt;
  ForEachInParallel(job.bases.empty() ? 1 : 2, [&](size_t task) {
    if (task == 0) trained = models::Train(job);
    if (task == 1) checked = CheckTraining(group, bases);
  });
  FP_ASSIGN_OR_RETURN(std::optional<GainCheck> check, std::move(checked));
  if (!job.bases.empty() && !check) notify(device + ": too few layers to check the new model on");
  FP_ASSIGN_OR_RETURN(const DeviceModel model, std::move(trained));
  PutModel(output, model);
  TrainedModel summary = Summarise(model);
  summary.check = std::move(check);
  return summary;
}

absl::StatusOr<TrainResult> TrainModels(const TrainRequest& request, const Notify& notify, const Progress& progress) {
  // A model may replace its base, so the base is not among the inputs.
  const OutputFile file{request.out, FileKind::kModel, InputsOf(request.files, request.choices.options)};
  FP_RETURN_IF_ERROR(CheckOutput(file));
  FP_ASSIGN_OR_RETURN(const Models bases, request.base.empty() ? Models() : ReadModels(request.base));
  Models output = bases;
  for (const std::string& name : request.included) {
    FP_ASSIGN_OR_RETURN(const Models included, ReadModels(name));
    for (const DeviceModel& model : included) PutModel(output, model);
  }
  FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs,
                      OpenTrainingInputs(request.files, request.choices, notify));

  TrainResult result{request.out};
  for (TrainingGroup& group : GroupForTraining(inputs, [](const TrainingInput&) { return true; })) {
    group.job.holdout = request.holdout;
    group.job.omission_weight = request.omission_weight;
    group.job.credit = request.credit;
    FP_ASSIGN_OR_RETURN(TrainedModel model, TrainGroup(group, bases, output, notify, progress));
    if (const auto objection = model.check ? model.check->Objection() : std::nullopt) {
      result.objections.push_back(
          absl::StrFormat("%s: the new model is worse than its base: %s", model.device, *objection));
    }
    result.models.push_back(std::move(model));
  }
  if (!result.objections.empty() && !request.force) return result;
  const std::string bytes = models::SerializeModels(output);
  FP_RETURN_IF_ERROR(WriteOutput(file, bytes));
  result.bytes = std::ssize(bytes);
  return result;
}

}  // namespace firstpick::workflows
