// How near to a device's peak rates a catalogue's solvers have been seen to come, which bounds a model's estimates.
#pragma once

#include <array>

#include "engine/device/device.h"
#include "engine/problem/solution.h"
#include "engine/rank/time_model.h"

namespace firstpick {

// Shares of the peak; 0 where nothing is known. Winograd and FFT can pass 1, since they save arithmetic.
struct Reach {
  std::array<double, kAlgorithmNames.size()> arithmetic = {};  // by algorithm
  double bandwidth = 0;
};

class ProblemReach {
 public:
  // `reach` must outlive this.
  ProblemReach(const Reach& reach, const Problem& problem, const Device& device);

  // Slows a prediction that is beyond reach or close to it. Predictions of one algorithm keep their order.
  Prediction Bound(const Prediction& prediction, Algorithm algorithm) const;

 private:
  const Reach& reach_;
  double arithmetic_ms_ = 0;  // at the peak
  double memory_ms_ = 0;      // within reach
  double taps_ = 1;
};

}  // namespace firstpick
