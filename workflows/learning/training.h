// What `train` and `eval` share: from files of measurements to models, and back to scores.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/eval/score.h"
#include "models/train/train.h"
#include "workflows/measured_file.h"

namespace firstpick::workflows {

using Models = std::vector<models::DeviceModel>;

struct TrainingInput {
  MeasuredFile file;
  Ranker rules;  // with no model
};

// A deque, since jobs point into it.
absl::StatusOr<std::deque<TrainingInput>> OpenTrainingInputs(std::span<const std::string> paths, const Choices& choices,
                                                             const Notify& notify);

struct TrainingGroup {
  std::vector<const TrainingInput*> inputs;
  models::TrainingJob job;  // with its catalogue, version and sources
};

// The wanted inputs, in one group for each catalogue, architecture and version.
std::vector<TrainingGroup> GroupForTraining(const std::deque<TrainingInput>& inputs,
                                            const std::function<bool(const TrainingInput&)>& wanted);

// A file; the built-in models for "builtin" or no name.
absl::StatusOr<Models> ReadModels(const std::string& name);

// Takes the place of a model for the same catalogue, architecture and version.
void PutModel(Models& models, const models::DeviceModel& model);

absl::StatusOr<Score> ScoreModels(const Models& models, const MeasuredFile& file, const ProblemFilter& wanted);

}  // namespace firstpick::workflows
