#include "workflows/learning/training.h"

#include <algorithm>

#include "engine/base/status.h"
#include "models/serve/built_in.h"

namespace firstpick::workflows {

absl::StatusOr<std::deque<TrainingInput>> OpenTrainingInputs(std::span<const std::string> paths, const Choices& choices,
                                                             const Notify& notify) {
  std::deque<TrainingInput> inputs;
  for (const std::string& path : paths) {
    FP_ASSIGN_OR_RETURN(MeasuredFile file, OpenMeasuredFile(path, choices, notify));
    Options without_model = file.options;
    without_model.use_model = false;
    FP_ASSIGN_OR_RETURN(Ranker rules, OpenRanker(without_model, notify));
    inputs.push_back({std::move(file), std::move(rules)});
  }
  return inputs;
}

std::vector<TrainingGroup> GroupForTraining(const std::deque<TrainingInput>& inputs,
                                            const std::function<bool(const TrainingInput&)>& wanted) {
  std::vector<TrainingGroup> groups;
  for (const TrainingInput& input : inputs) {
    if (!wanted(input)) continue;
    const Ranker& ranker = input.rules;
    auto group = std::ranges::find_if(groups, [&](const TrainingGroup& other) {
      return other.job.catalog == ranker.catalogue_info(Operation::kConvolution).model &&
             other.job.version == ranker.miopen_version() &&
             other.job.sources.front().device.architecture == ranker.device().architecture;
    });
    if (group == groups.end()) {
      group = groups.emplace(group);
      group->job.catalog = ranker.catalogue_info(Operation::kConvolution).model;
      group->job.version = ranker.miopen_version();
    }
    group->inputs.push_back(&input);
    group->job.sources.push_back(
        {&input.file.records, &ranker.engine(Operation::kConvolution).rules(), ranker.device()});
  }
  return groups;
}

absl::StatusOr<Models> ReadModels(const std::string& name) {
  return name.empty() || name == "builtin" ? models::BuiltInModels() : models::ReadModelFile(name);
}

void PutModel(Models& models, const models::DeviceModel& model) {
  std::erase_if(models, [&](const models::DeviceModel& other) {
    return other.catalog == model.catalog && other.architecture == model.architecture && other.version == model.version;
  });
  models.push_back(model);
}

absl::StatusOr<Score> ScoreModels(const Models& models, const MeasuredFile& file, const ProblemFilter& wanted) {
  FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::CreateWithModels(file.options, models));
  return ScoreProblems(ranker.engine(Operation::kConvolution), file.records, wanted);
}

}  // namespace firstpick::workflows
