// The records that are most like a problem, to set an estimate beside.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/rank/merge.h"

namespace firstpick {

struct MeasuredProblem {
  struct Timing {
    const Solver* solver = nullptr;
    double time_ms = 0;
  };

  Problem problem;
  std::string_view file;
  int64_t line = 0;
  Source source = Source::kUserDb;
  // The doublings or halvings of sizes that lead from one problem to the other. Filter, stride and dilation count
  // twice, and another type or layout counts as two.
  double distance = 0;
  std::vector<Timing> timings;  // the possible times of `solvers`, as recorded; fastest first, and never empty
};

// Up to `count` other problems of the same operation, direction and dimensions, the nearest first. It reads every key,
// and so takes milliseconds. The result points into `databases` and `solvers`.
std::vector<MeasuredProblem> NearestMeasured(const Problem& problem, std::span<const Database> databases,
                                             std::span<const Solver> solvers, const Device& device, size_t count);

}  // namespace firstpick
