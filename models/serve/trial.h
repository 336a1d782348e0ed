// A solver on a problem, as a calibration sees it, and how alike the errors of two such trials are.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "engine/device/device.h"
#include "engine/rank/time_model.h"

namespace firstpick::models {

// Sizes, flags and estimates, scaled so that the errors of two trials are alike as far as their points are near.
using Point = std::array<uint8_t, 32>;

struct Trial {
  Point point{};
  uint32_t solver = 0;
  Algorithm algorithm = Algorithm::kDirect;
  float amplitude = 0;  // the standard deviation of the error that can be learned
};

// What the trials of one problem have in common.
class Trials {
 public:
  // All three must outlive this.
  Trials(const Problem& problem, const Device& device, const Rules& rules);

  // `prediction` is that of the model beneath the calibration.
  Trial Of(uint32_t solver, const Prediction& prediction) const;

 private:
  const Problem& problem_;
  const Rules& rules_;
  double roofline_ms_;
  Point point_{};
};

// The covariance of the errors of two trials of one algorithm.
float Covariance(const Trial& a, const Trial& b);

// For trials of `solver` at these points, the sum of each weight times the covariance with `trial` at amplitudes of 1.
float WeighedCorrelation(const Trial& trial, uint32_t solver, std::span<const Point> points,
                         std::span<const float> weights);

}  // namespace firstpick::models
