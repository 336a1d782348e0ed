// What the picker sends to firstpick-ask-miopen. The reply is a count and that many ids, each a uint64_t.
#pragma once

#include <array>

#include "integrations/miopen/shape.h"

namespace firstpick::exec {

inline constexpr size_t kMostSolvers = 256;

struct Question {
  int device = 0;
  Shape shape;
  std::array<char, 16384> record = {};  // a find-db line that names the solvers, and a null
};

}  // namespace firstpick::exec
