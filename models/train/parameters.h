// The configurations of one solver, which learn together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/problem/solution.h"
#include "models/serve/configuration.h"
#include "models/train/dataset.h"

namespace firstpick::models {

// The indices of each solver's configurations, for the solvers that have more than one.
std::vector<std::vector<uint32_t>> ConfiguredSolvers(std::span<const Solver> solvers);

// One for each member. Nothing says what a parameter means, so each is tried as either side of the tile and as the
// split, and the meaning under which the costs fit the times best is kept.
std::vector<Configuration> ConfigurationsOf(std::span<const uint32_t> members, std::span<const Solver> solvers,
                                            std::span<const Example* const> examples);

}  // namespace firstpick::models
