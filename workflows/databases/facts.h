// Gathers an audit's findings into facts, so that what is wrong with ten thousand records is said once.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "workflows/databases/finding.h"

namespace firstpick {

// The findings of one kind and cause, for one solver in all its directions.
struct Fact {
  Finding costliest;
  int64_t count = 0;
  double loss_ms = 0;  // of one call of each problem
  std::set<std::string_view> solvers = {};
};

// The greatest loss first. `finding` gives the findings from 0 to `count` - 1, the costliest first.
std::vector<Fact> GatherFacts(size_t count, const std::function<Finding(size_t)>& finding);

}  // namespace firstpick
