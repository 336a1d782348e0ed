// What the picker sends to firstpick-ask-miopen. The reply is a line of text for each solver, after an empty one.
#pragma once

#include <array>

#include "backends/hip/miopen/descriptors.h"

namespace firstpick::exec {

inline constexpr size_t kMostMessageBytes = 32768;

struct Question {
  int device = 0;
  miopen::Shape shape;
  // A find-db line and a null, for "ID" of each of its solvers that applies. Without, "ID NAME" of all that there are.
  std::array<char, kMostMessageBytes> record = {};
};

}  // namespace firstpick::exec
