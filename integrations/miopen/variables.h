// How `firstpick exec` tells the preloaded library what to do.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace firstpick::exec {

inline constexpr const char* kPolicyVariable = "FIRSTPICK_POLICY";
inline constexpr std::array<std::string_view, 3> kPolicies = {"predict", "verify", "wait"};

// 0 keeps the library from starting a calibration.
inline constexpr const char* kCalibrateVariable = "FIRSTPICK_CALIBRATE";

// 0 leaves MIOpen its default configurations.
inline constexpr const char* kConfigsVariable = "FIRSTPICK_CONFIGS";

inline constexpr const char* kReportVariable = "FIRSTPICK_REPORT";
// Where the processes of a run gather their problems.
inline std::string ReportLogOf(const std::string& page) { return page + ".problems"; }

}  // namespace firstpick::exec
