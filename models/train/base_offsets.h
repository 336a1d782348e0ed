// How far measured times lie from a base model's, also for the solvers and types that were not measured.
//
// Three levels add up: the device, the rule file that defines the solver, and the solver. Each takes the
// median of what the levels above leave, as far as it has measurements. Within a file the forward pass says nearly
// all about the backward ones, but one type says only about half about another.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/problem/solution.h"
#include "models/serve/features.h"

namespace firstpick::models {

struct BaseError {
  uint32_t solver = 0;
  size_t type_class = 0;
  float log_ratio = 0;  // measured over predicted
  float weight = 1;
};

struct BaseOffsets {
  std::array<float, kTypeClasses> by_type{};
  int64_t scaling_measurements = 0;
};

// One for each of `solvers`.
std::vector<BaseOffsets> FitBaseOffsets(std::span<const Solver> solvers, std::span<const BaseError> errors);

}  // namespace firstpick::models
