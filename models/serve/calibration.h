// The one correction to an estimate, learned from this machine's timings: the mean of a Gaussian process on the
// logarithm of measured over predicted time. calibration_fit.h learns it, and docs/model-card.md describes the method.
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

struct SolverCalibration {
  std::vector<Point> points;  // of its measurements
  std::vector<float> weights;
  float narrowing = 1;  // the factor on the width of its intervals, in logarithms
};

struct Calibration {
  float offset = 0;                        // of every logarithmic time
  std::vector<SolverCalibration> solvers;  // as in Rules::solvers()
};

class CalibratedModel final : public TimeModel {
 public:
  // `base` may be null. `rules` must outlive this.
  CalibratedModel(std::unique_ptr<const TimeModel> base, Device device, const Rules& rules, Calibration calibration);

  void Predict(const Problem& problem, std::span<const Candidate> candidates,
               std::span<Prediction> predictions) const override;
  std::string Provenance(uint32_t solver) const override;
  Drivers DriversOf(const Problem& problem, uint32_t solver) const override;

  // The base's prediction, or failing that the rule's.
  Prediction Uncalibrated(const Problem& problem, uint32_t solver) const;

  const Calibration& calibration() const { return calibration_; }
  // No other thread may be predicting meanwhile.
  Calibration& calibration() { return calibration_; }

 private:
  Prediction ByRule(const Problem& problem, uint32_t solver) const;
  float ShiftOf(const Trial& trial) const;

  std::unique_ptr<const TimeModel> base_;
  Device device_;
  const Rules& rules_;
  std::span<const Solver> solvers_;
  Calibration calibration_;
};

}  // namespace firstpick::models
