// All of a solver's model but its trees and its interval.
#pragma once

#include <span>

#include "models/serve/model.h"
#include "models/train/base_offsets.h"
#include "models/train/dataset.h"

namespace firstpick::models {

struct Measured {
  const Example* example = nullptr;
  float log_ms = 0;
};

// `measured` must not be empty.
SolverModel FitCosts(std::span<const Measured> measured);

// Starts from the base's costs, moved by the offsets, and keeps as much of its correction as the measurements bear out.
SolverModel RefitCosts(std::span<const Measured> measured, const SolverModel& base, const BaseOffsets& offsets);

// For a solver with no measurements: the base, whose times are moved by the offsets.
SolverModel Shifted(SolverModel base, const BaseOffsets& offsets);

}  // namespace firstpick::models
