// Boosts the trees of all solvers together, since what matters is their order within a record.
//
// The loss has three parts: a robust error of each logarithmic time; for each solver slower than its record's best, a
// logistic loss on their order, weighted by what the wrong order would cost; and the same, lightly, for each solver
// that the record omits, which a full record also bounds by its last time. The third part keeps a solver from being
// flattered by having only its good cases recorded.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "models/train/dataset.h"

namespace firstpick::models {

// Fewer examples than this, as a user has, get cautious trees and a calibration on each fifth in turn.
inline constexpr size_t kManyExamples = 5000;

// What a solver's trees see of a problem, and the logarithmic time from which they start.
struct Start {
  uint32_t forest = 0;  // the solver's index, or that of the first of the configurations that share the trees
  Features features{};
  float log_ms = 0;
};

// Gives nothing for a solver that gets no model.
using StartingPoint = std::function<std::optional<Start>(uint32_t solver, const Description&)>;

struct BoostingSettings {
  // A draft has a third of the trees, with larger steps. Its errors are near enough to the full model's to size them.
  bool draft = false;
  std::function<void(double)> report_progress;
};

// A forest for each solver: larger for those that often come near the best time, and empty for those with little data.
absl::StatusOr<std::vector<std::vector<TreeBlock>>> BoostTogether(std::span<const Example* const> examples,
                                                                  size_t solver_count, const StartingPoint& start,
                                                                  const BoostingSettings& settings);

}  // namespace firstpick::models
