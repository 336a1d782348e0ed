// Problems and long times as people say them.
#pragma once

#include <string>

#include "engine/problem/problem.h"

namespace firstpick::output {

// "3x3, 128 to 128 channels, 1024x1024, FP16, forward"
std::string DescribeProblem(const Problem& problem);

// "3 problems"
std::string CountProblems(int64_t count);

// As FormatMilliseconds, but in minutes and hours where it is long.
std::string FormatDuration(double ms);

}  // namespace firstpick::output
