// What `calibrate` did, as text and as JSON.
#pragma once

#include <span>
#include <string>

#include "workflows/learning/calibrate.h"

namespace firstpick::output {

std::string AsText(const workflows::CalibrationResult& calibration);
std::string AsJson(const workflows::CalibrationResult& calibration);

std::string RemovedAsText(std::span<const std::string> paths);
std::string RemovedAsJson(std::span<const std::string> paths);

}  // namespace firstpick::output
