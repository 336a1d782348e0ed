// The solvers that a row of a page opens to.
#pragma once

#include <span>

#include "engine/problem/solution.h"
#include "output/html.h"

namespace firstpick::output {

Html SolverList(std::span<const Solution> solutions);

}  // namespace firstpick::output
