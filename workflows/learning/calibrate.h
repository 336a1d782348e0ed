// Learns this machine's measurements, and keeps the result for every later ranker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "workflows/learning/train.h"

namespace firstpick::workflows {

struct CalibrationResult {
  std::vector<std::string> files = {};
  TrainedModel model = {};   // without trees if it is a correction
  std::string kept_in = {};  // empty if it was not kept
  std::string why_not = {};
};

// With no `files`, it takes those that the machine has. It needs `choices.options.environment`.
absl::StatusOr<CalibrationResult> Calibrate(std::vector<std::string> files, const Choices& choices,
                                            const Notify& notify, const Progress& progress);

// Whether the machine's measurements have grown or changed since they were last learned, and the user has neither
// reset the calibration nor chosen its files. It reads none of them.
bool HasMoreToLearn(const Options& options);

// Calibrates from a sample of them if there is more to learn, unless another process is at it.
absl::StatusOr<std::optional<CalibrationResult>> CalibrateIfOutdated(const Choices& choices, const Notify& notify,
                                                                     const Progress& progress);

// Removes the calibrations of the chosen device and catalogue, or of any where none is chosen, and returns their paths.
absl::StatusOr<std::vector<std::string>> ResetCalibrations(const Options& options);

}  // namespace firstpick::workflows
