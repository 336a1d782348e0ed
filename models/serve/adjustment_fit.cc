#include "models/serve/adjustment_fit.h"

#include <algorithm>
#include <cmath>

namespace firstpick::models {
namespace {

// The variance of what no neighbour tells of a logarithmic time: the clock's, and a share of the error's.
constexpr float kClockNoise = 0.024F;
constexpr float kShareOfNoise = 0.19F;
// That of the offset, before any measurement.
constexpr float kOffsetDoubt = 0.3F;
constexpr float kLargestError = 6;

// The mean surprise at which an interval keeps its width.
constexpr float kUsualSurprise = 0.85F;
// What is known of all solvers counts as this many measurements of each.
constexpr float kWeightOfPrior = 6;
constexpr float kLeastNarrowing = 0.1F;
constexpr float kMostNarrowing = 4;

// Over the length of `a`. Separate sums let the compiler use vector registers.
float Dot(std::span<const float> a, std::span<const float> b) {
  std::array<float, 16> sums{};
  size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += a[i + lane] * b[i + lane];
  }
  float total = 0;
  for (; i < a.size(); ++i) total += a[i] * b[i];
  for (const float sum : sums) total += sum;
  return total;
}

float Covariance(const Trial& a, const Trial& b) {
  return a.amplitude * b.amplitude * Kinship(a.solver, b.solver) * Likeness(a.point, b.point);
}

}  // namespace

AdjustmentFit::AdjustmentFit(size_t solvers, size_t most_per_algorithm)
    : most_per_algorithm_(most_per_algorithm), surprises_(solvers) {}

std::vector<float> AdjustmentFit::Block::RowFor(const Trial& trial) const {
  std::vector<float> row;
  row.reserve(trials.size() + 1);
  for (size_t i = 0; i < trials.size(); ++i) {
    row.push_back((Covariance(trials[i], trial) - Dot(row, rows[i])) / rows[i].back());
  }
  return row;
}

void AdjustmentFit::Surprise::Add(float size) { mean += (size - mean) * 2 / (++count + 1); }

float AdjustmentFit::Offset() const {
  float evidence = 0;
  float precision = 1 / kOffsetDoubt;
  for (const Block& block : blocks_) {
    evidence += Dot(block.ones, block.errors);
    precision += Dot(block.ones, block.ones);
  }
  return evidence / precision;
}

void AdjustmentFit::Add(const Trial& trial, float log_error) {
  Block& block = blocks_[static_cast<size_t>(trial.algorithm)];
  if (block.trials.size() >= most_per_algorithm_) return;
  std::vector<float> row = block.RowFor(trial);
  const float new_error = std::clamp(log_error, -kLargestError, kLargestError) - Dot(row, block.errors);
  const float new_one = 1 - Dot(row, block.ones);
  if (trial.amplitude > 0) {
    const float surprise = std::abs(new_error - Offset() * new_one) / trial.amplitude;
    surprises_[trial.solver].Add(surprise);
    overall_surprise_.Add(surprise);
  }
  const float noise = kClockNoise + kShareOfNoise * trial.amplitude * trial.amplitude;
  const float deviation = std::sqrt(std::max(Covariance(trial, trial) - Dot(row, row), 0.0F) + noise);
  row.push_back(deviation);
  block.trials.push_back(trial);
  block.rows.push_back(std::move(row));
  block.errors.push_back(new_error / deviation);
  block.ones.push_back(new_one / deviation);
}

void AdjustmentFit::WriteTo(Adjustment& adjustment) const {
  adjustment.offset = Offset();
  adjustment.solvers.assign(surprises_.size(), {});
  for (const Block& block : blocks_) {
    std::vector<float> rest(block.trials.size());
    for (size_t i = 0; i < rest.size(); ++i) rest[i] = block.errors[i] - adjustment.offset * block.ones[i];
    for (size_t i = rest.size(); i-- > 0;) {
      const std::vector<float>& row = block.rows[i];
      const float weight = rest[i] / row.back();
      for (size_t j = 0; j < i; ++j) rest[j] -= weight * row[j];
      SolverAdjustment& solver = adjustment.solvers[block.trials[i].solver];
      solver.points.push_back(block.trials[i].point);
      solver.weights.push_back(weight * block.trials[i].amplitude);
    }
  }
  const auto blend = [](const Surprise& seen, float prior) {
    return (seen.count * seen.mean + kWeightOfPrior * prior) / (seen.count + kWeightOfPrior);
  };
  const float overall = blend(overall_surprise_, kUsualSurprise);
  for (size_t i = 0; i < surprises_.size(); ++i) {
    // Nothing speaks for a narrower interval where a solver has no measurement.
    const float mean = surprises_[i].count > 0 ? blend(surprises_[i], overall) : std::max(overall, kUsualSurprise);
    adjustment.solvers[i].narrowing = std::clamp(mean / kUsualSurprise, kLeastNarrowing, kMostNarrowing);
  }
}

float AdjustmentFit::Doubt(const Trial& trial) const {
  const std::vector<float> row = blocks_[static_cast<size_t>(trial.algorithm)].RowFor(trial);
  return std::max(Covariance(trial, trial) - Dot(row, row), 0.0F);
}

}  // namespace firstpick::models
