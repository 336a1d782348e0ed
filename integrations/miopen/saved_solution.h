// The only way to make a Find 2.0 solution for a chosen solver is to load one, so this writes what MIOpen would save.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/problem/solution.h"
#include "integrations/miopen/shape.h"

namespace firstpick::exec {

// For miopenLoadSolution, which refuses it if its format has changed. `config` may be empty, and else counts ahead of
// the perf-dbs.
std::vector<uint8_t> SaveSolution(const Shape& shape, const Solution& solution, std::string_view config);

}  // namespace firstpick::exec
