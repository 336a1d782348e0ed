// What the picker sends to firstpick-ask-miopen. The reply is text, after an empty line.
#pragma once

#include <array>

#include "backends/hip/miopen/descriptors.h"

namespace firstpick::exec {

inline constexpr size_t kMostMessageBytes = 32768;
// With this last argument the process keeps the user's databases and compiled kernels, and only times solvers.
inline constexpr std::string_view kAsStopwatch = "--stopwatch";

struct Question {
  int device = 0;
  miopen::Shape shape;
  uint64_t solver = 0;  // for a stopwatch, which replies with nanoseconds, or with nothing if it cannot run that
  // A find-db line and a null, for "ID" of each of its solvers that applies. Without, "ID NAME" of all that there are.
  std::array<char, kMostMessageBytes> record = {};
};

}  // namespace firstpick::exec
