// Trains one architecture's model. The same input gives the same bytes. models/README.md describes the method.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "models/serve/model.h"
#include "models/train/dataset.h"

namespace firstpick::models {

struct TrainingJob {
  std::string catalog;
  Version version;
  std::vector<TrainingSource> sources;  // one or more, of one architecture, the oldest first
  std::optional<Holdout> holdout;
  // Models to start from, as NearestModels gives them. A solver without measurements keeps the first one's model,
  // scaled as the others of its rule file were.
  std::vector<const DeviceModel*> bases;
  // How far to take a solver's absence from a record that is not full for a loss; 0 ignores every absence.
  float omission_weight = 1;
  std::string credit;
  // Called from one thread at a time, which may be another than the caller's.
  std::function<void(double)> report_progress = [](double) {};
  // More layers to leave out, by their LayerHash.
  std::function<bool(uint64_t)> leaves_out = {};
  // Without it training is quicker, and the intervals mean nothing.
  bool calibrate = true;
};

// Fails if no solver has enough measurements.
absl::StatusOr<DeviceModel> Train(const TrainingJob& job);

}  // namespace firstpick::models
