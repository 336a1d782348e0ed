// Many configurations of one solver, predicted together.
#pragma once

#include <span>

#include "models/serve/configuration.h"
#include "models/serve/forest_rows.h"
#include "models/serve/model.h"

namespace firstpick::models {

// Whether they can be members of one ConfigurationGroup. They then have the same interval, too.
bool DifferOnlyInConfiguration(const SolverModel& a, const SolverModel& b);

class ConfigurationGroup {
 public:
  // Takes 1 to kMostRows.
  explicit ConfigurationGroup(std::span<const SolverModel* const> members);

  // For each member, the total of what its own Predict gives.
  ByRow<float> LogTimes(const Description& description) const;

 private:
  SolverModel first_;
  ConfigurationRows configurations_;
  RowForest correction_;
};

}  // namespace firstpick::models
