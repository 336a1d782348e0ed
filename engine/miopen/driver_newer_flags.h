// MIOpenDriver gains flags with each release, and they rarely change the problem.
#pragma once

#include "engine/miopen/driver_command.h"

namespace firstpick {

// As ParseProblems, but passes over an unknown flag and its value, unless it is a slip for a known one. The first goes
// into `unknown_flag`, if that is empty.
absl::StatusOr<std::vector<Problem>> ParseProblems(std::string_view text, std::string& unknown_flag);

// A note for the user.
std::string DescribeUnknownFlag(std::string_view flag);

}  // namespace firstpick
