// What a handful of measurements teach on top of a model: the mean of a Gaussian process on the logarithm of measured
// over predicted time. adjustment_fit.h learns it, and docs/model-card.md describes the method.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/device/device.h"
#include "engine/rank/time_model.h"
#include "models/serve/trial.h"

namespace firstpick::models {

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
  AdjustedModel(std::unique_ptr<const TimeModel> base, Device device, const Rules& rules, Adjustment adjustment,
                std::string origin);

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
  float ShiftOf(const Trial& trial) const;

  std::unique_ptr<const TimeModel> base_;
  Device device_;
  const Rules& rules_;
  std::span<const Solver> solvers_;
  Adjustment adjustment_;
  std::string origin_;
};

}  // namespace firstpick::models
