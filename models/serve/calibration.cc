#include "models/serve/calibration.h"

#include <algorithm>

namespace firstpick::models {
namespace {

constexpr float kLargestShift = 8;
// With this many measurements of its own, a solver's time no longer counts as borrowed.
constexpr int64_t kMeasurementsOfItsOwn = 8;

}  // namespace

Correction::Correction(const Calibration& calibration, std::span<const Solver> solvers) : offset_(calibration.offset) {
  for (uint32_t i = 0; const auto& [points, weights, narrowing] : calibration.solvers) {
    solvers_.push_back({std::ssize(points), narrowing});
    by_algorithm_[static_cast<size_t>(solvers[i].algorithm)].Add(i, points, weights);
    ++i;
  }
}

void Correction::Apply(const Trials& trials, std::span<Estimate> estimates) const {
  for (Estimate& estimate : estimates) {
    const auto [measurements, narrowing] = solvers_[estimate.solver];
    if (!estimate.is_known && measurements == 0) continue;
    estimate.FallBackOnRule();
    const Trial trial = trials.Of(estimate);
    const float pull = by_algorithm_[static_cast<size_t>(trial.algorithm)].SumOfCorrelations(trial);
    estimate.time =
        Bounded(estimate.time + std::clamp(offset_ + trial.amplitude * pull, -kLargestShift, kLargestShift));
    estimate.below = std::min(estimate.below * narrowing, kWidestSide);
    estimate.above = std::min(estimate.above * narrowing, kWidestSide);
    estimate.is_of_this_machine |= measurements >= kMeasurementsOfItsOwn;
  }
}

}  // namespace firstpick::models
