// Judges a measured time by those of like problems in the same database, with no model.
//
// Two convolutions are neighbours if they differ in the batch alone, the image alone or the channels alone, and by at
// most four times in work. A neighbour with more work bounds a problem's time by its own, and one with less by its own
// scaled up. The median of those bounds is what the problem should take at most.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/problem/problem.h"

namespace firstpick {

struct TimedProblem {
  const Convolution* problem = nullptr;  // null to leave it out
  double time_ms = 0;
};

struct NeighbourBound {
  double time_ms = 0;
  size_t neighbour = 0;  // the one that gave the median
  size_t neighbours = 0;
};

// One for each problem; nothing where it has no neighbour.
std::vector<std::optional<NeighbourBound>> BoundByNeighbours(std::span<const TimedProblem> problems);

}  // namespace firstpick
