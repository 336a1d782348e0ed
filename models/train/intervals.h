// Sizes a solver's 80% interval from its errors on layers that a draft of its model did not see.
#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "models/serve/model.h"

namespace firstpick::models {

struct Residual {
  Features features;
  float log_ratio = 0;  // measured over predicted
  uint64_t layer = 0;
};

// Sets the model's `low`, `high` and `spread`. Many residuals give trees that tell easy shapes from hard ones; fewer
// give one interval; too few, a widened one from the residuals of `all` solvers.
absl::Status CalibrateInterval(std::span<const Residual> own, std::span<const Residual> all, SolverModel& model);

}  // namespace firstpick::models
