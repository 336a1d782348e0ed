// A calibration is a built-in model adapted to one machine. Its credit marks it, and names the models it came from.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "models/serve/model.h"

namespace firstpick::models {

inline constexpr std::string_view kCalibrationMark = "a calibration of the built-in models ";

inline std::string CalibrationCredit(uint64_t built_in_checksum) {
  return std::string(kCalibrationMark) + std::to_string(built_in_checksum);
}

inline bool IsCalibration(const DeviceModel& model) { return model.credit.starts_with(kCalibrationMark); }

}  // namespace firstpick::models
