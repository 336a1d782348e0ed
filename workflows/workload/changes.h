// What a problem would cost in another layout or type, with padded sizes, or without its dilation.
#pragma once

#include <string_view>
#include <vector>

#include "firstpick/firstpick.h"

namespace firstpick::workload {

struct Change {
  std::string_view kind;  // "layout", "type", "padding" or "dilation"
  std::string_view name;  // "channels-last layout"
  Problem problem;
  Solution pick;
};

// Each change that applies to the problem and leaves it a solver, the fastest first. `now` is its present pick.
std::vector<Change> TryChanges(const Problem& problem, const Solution& now, const Ranker& ranker, const Limits& limits);

// At least 1.5 times as fast, by a measurement or a model, and faster even at the slow end of its interval.
bool IsLargeGain(const Solution& now, const Solution& changed);

}  // namespace firstpick::workload
