// Learns a Calibration exactly, from any number of measurements at a time.
//
// Solvers of different algorithms share nothing but one offset, so each algorithm has a Cholesky factor of its own,
// which measurements extend by a row each. Adding the Nth of an algorithm takes N * N operations.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/problem/solution.h"
#include "models/serve/calibration.h"

namespace firstpick::models {

class CalibrationFit {
 public:
  // Measurements beyond `most_per_algorithm` are ignored, which bounds time and memory.
  CalibrationFit(size_t solvers, size_t most_per_algorithm);

  void Add(std::span<const Observation> observations);
  // What all that were added teach.
  Calibration Solve() const;
  // How much a measurement could still teach: the variance of the logarithmic time, less that of the noise.
  float Doubt(const Trial& trial) const;

 private:
  // With L the factor of the trials' covariance.
  struct Block {
    // False if rounding has left the covariance without a factor, and nothing is added then.
    bool Extend(std::span<const Observation> added);

    std::vector<Trial> trials;
    std::vector<float> factor;  // L, by rows of `stride`
    size_t stride = 0;
    std::vector<float> errors;  // x in L x = the errors
    std::vector<float> ones;    // x in L x = all ones
  };

  // How far measurements fell from what the earlier ones predicted, in amplitudes. Later ones count for more.
  struct MeanMiss {
    void Add(float size) { mean += (size - mean) * 2 / (++count + 1); }

    float mean = 0;
    float count = 0;
  };

  size_t most_per_algorithm_;
  std::array<Block, kAlgorithmNames.size()> blocks_;
  // The offset is the first over the second.
  float offset_evidence_ = 0;
  float offset_precision_;
  std::vector<MeanMiss> misses_;  // by solver
  MeanMiss overall_miss_;
};

}  // namespace firstpick::models
