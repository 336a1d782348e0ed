// What a handful of measurements teach on top of a model: the mean of a Gaussian process on the logarithm of measured
// over predicted time. adjustment_fit.h learns it, and docs/model-card.md describes the method.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/device/device.h"
#include "engine/rank/time_model.h"

namespace firstpick::models {

// A problem's sizes and flags, scaled so that the errors of two problems are alike as far as their points are near.
using Point = std::array<uint8_t, 16>;

Point PointOf(const Problem& problem);
// From 1 for equal points towards 0.
float Nearness(const Point& a, const Point& b);

// The shares of a solver's error that it has in common with its algorithm's other solvers, and that are its own.
inline constexpr float kSharedError = 0.7F;
inline constexpr float kOwnError = 0.3F;

// The standard deviation of the error that can be learned, by the prediction's interval.
float AmplitudeOf(const Prediction& prediction);

struct SolverAdjustment {
  std::vector<Point> points;  // of its measurements
  std::vector<float> weights;
  float narrowing = 1;  // the factor on the width of its intervals, in logarithms
};

struct Adjustment {
  float offset = 0;                       // of every logarithmic time
  std::vector<SolverAdjustment> solvers;  // as in Rules::solvers()
};

class AdjustedModel final : public TimeModel {
 public:
  // `base` may be null. `rules` must outlive this. `origin` says in Provenance where the adjustment is from.
  AdjustedModel(std::unique_ptr<const TimeModel> base, const Rules& rules, Adjustment adjustment, std::string origin);

  void Predict(const Problem& problem, std::span<const Candidate> candidates,
               std::span<Prediction> predictions) const override;
  std::string Provenance(uint32_t solver) const override;
  Drivers DriversOf(const Problem& problem, uint32_t solver) const override;

  // The base's prediction, or failing that the rule's.
  Prediction Unadjusted(const Problem& problem, uint32_t solver) const;

  const Adjustment& adjustment() const { return adjustment_; }
  // No other thread may be predicting meanwhile.
  Adjustment& adjustment() { return adjustment_; }

 private:
  Prediction ByRule(const Problem& problem, uint32_t solver) const;

  std::unique_ptr<const TimeModel> base_;
  const Rules& rules_;
  std::span<const Solver> solvers_;
  Adjustment adjustment_;
  std::string origin_;
};

}  // namespace firstpick::models
