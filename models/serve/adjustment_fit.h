// Learns an Adjustment one measurement at a time, exactly and without XGBoost.
//
// Solvers of different algorithms share nothing but one offset, so each algorithm has a Cholesky factor of its own,
// which a measurement extends by a row. Adding the Nth of an algorithm takes N * N operations.
#pragma once

#include <array>
#include <vector>

#include "engine/problem/solution.h"
#include "models/serve/adjustment.h"

namespace firstpick::models {

class AdjustmentFit {
 public:
  // Measurements beyond `most_per_algorithm` are ignored, which bounds time and memory.
  AdjustmentFit(size_t solvers, size_t most_per_algorithm);

  // `log_error` is the logarithm of measured over predicted time.
  void Add(const Trial& trial, float log_error);
  // Brings `adjustment` up to date with all that was added.
  void WriteTo(Adjustment& adjustment) const;
  // How much a measurement could still teach: the variance of the logarithmic time, less that of the noise.
  float Doubt(const Trial& trial) const;

 private:
  // With L the factor of the trials' covariance.
  struct Block {
    // Solves L x = the covariances between its trials and this one.
    std::vector<float> RowFor(const Trial& trial) const;

    std::vector<Trial> trials;
    std::vector<std::vector<float>> rows;  // of L
    std::vector<float> errors;             // x in L x = the errors
    std::vector<float> ones;               // x in L x = all ones
  };

  // How far measurements fell from what was predicted just before them, in amplitudes. Later ones count for more.
  struct Surprise {
    void Add(float size);

    float mean = 0;
    float count = 0;
  };

  float Offset() const;

  size_t most_per_algorithm_;
  std::array<Block, kAlgorithmNames.size()> blocks_;
  std::vector<Surprise> surprises_;  // by solver
  Surprise overall_surprise_;
};

}  // namespace firstpick::models
