// The one correction to an estimate, learned from this machine's timings: the mean of a Gaussian process on the
// logarithm of measured over predicted time. calibration_fit.h learns it, and models/README.md describes the method.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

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
  bool is_on_better_estimates = true;      // or else it corrects those that the rules' better ones would replace
};

// A Calibration in the form that is quick to apply.
class Correction {
 public:
  Correction(const Calibration& calibration, std::span<const Solver> solvers);

  // The estimates are of the problem of `trials`. One that no model knows stays so unless its solver was measured.
  void Apply(const Trials& trials, std::span<Estimate> estimates) const;
  int64_t MeasurementsOf(uint32_t solver) const { return solvers_[solver].measurements; }

 private:
  struct OfSolver {
    int64_t measurements = 0;
    float narrowing = 1;
  };

  float offset_;
  std::vector<OfSolver> solvers_;
  std::array<WeighedPoints, kAlgorithmNames.size()> by_algorithm_;
};

}  // namespace firstpick::models
