// Fits time models to files of measurements, afresh or from a base, and writes a model file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/learning/gain_check.h"

namespace firstpick::workflows {

struct TrainRequest {
  Choices choices = {};
  std::vector<std::string> files = {};  // the oldest first
  std::string out = {};
  std::optional<Holdout> holdout = {};
  // These two are as for ReadModels.
  std::string base = {};
  std::vector<std::string> included = {};
  float omission_weight = 1;
  std::string credit = {};
  bool force = false;  // writes a model that is worse than its base
};

struct TrainedModel {
  std::string device;
  Version version;
  int64_t records = 0;
  int64_t solvers = 0;
  int64_t trees = 0;
  std::optional<GainCheck> check = {};
};

struct TrainResult {
  std::string file;
  std::optional<int64_t> bytes = {};  // nothing if no file was written
  std::vector<TrainedModel> models = {};
  std::vector<std::string> objections = {};  // one for each model that is worse than its base
};

// Trains the group's model into `output`. If any of `bases` serves its device, it starts from that, and checks the
// gain.
absl::StatusOr<TrainedModel> TrainGroup(TrainingGroup& group, const Models& bases, Models& output, const Notify& notify,
                                        const Progress& progress);

absl::StatusOr<TrainResult> TrainModels(const TrainRequest& request, const Notify& notify, const Progress& progress);

}  // namespace firstpick::workflows
