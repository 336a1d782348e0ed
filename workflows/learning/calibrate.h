// Adapts the built-in model to this machine's measurements, and keeps the result for every later ranker.
#pragma once

#include <string>
#include <vector>

#include "workflows/learning/train.h"

namespace firstpick::workflows {

struct Calibration {
  std::vector<std::string> files = {};
  TrainedModel model = {};
  std::string kept_in = {};  // empty if it was not kept
  std::string why_not = {};
};

// With no `files`, it takes those that the machine has. It needs `choices.options.environment`.
absl::StatusOr<Calibration> Calibrate(std::vector<std::string> files, const Choices& choices, const Notify& notify,
                                      const Progress& progress);

// Removes the chosen device's calibrations, or all if none is chosen, and returns their paths.
absl::StatusOr<std::vector<std::string>> ResetCalibrations(const Options& options);

}  // namespace firstpick::workflows
