// A solver on a problem, as an adjustment sees it, and how alike the errors of two such trials are.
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

  // `prediction` is that of the model beneath the adjustment.
  Trial Of(uint32_t solver, const Prediction& prediction) const;

 private:
  const Problem& problem_;
  const Rules& rules_;
  double roofline_ms_;
  Point point_{};
};

// The covariance of the errors of two solvers of one algorithm is their amplitudes times these two.
float Kinship(uint32_t solver, uint32_t other);
float Likeness(const Point& a, const Point& b);

// The sum of each weight times the likeness of its point to `point`.
float WeighedLikeness(std::span<const Point> points, std::span<const float> weights, const Point& point);

}  // namespace firstpick::models
