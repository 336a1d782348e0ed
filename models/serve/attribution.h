// Takes a prediction apart. Its logarithm is `log_cost` plus all of `log_factors`.
#pragma once

#include <array>

#include "models/serve/model.h"

namespace firstpick::models {

struct Attribution {
  float log_cost = 0;   // with the trees that ask nothing
  Terms cost_shares{};  // they sum to 1
  // Each leaf is shared among the features on its path, by how far each split moved the mean of the leaves below.
  std::array<float, kFeatureCount> log_factors{};
};

Attribution Attribute(const SolverModel& model, const Description& plain);

}  // namespace firstpick::models
