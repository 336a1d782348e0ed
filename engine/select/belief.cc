#include "engine/select/belief.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

namespace firstpick::select {
namespace {

constexpr double kSpreadWithoutEstimate = 0.7;
constexpr double kLevelVariance = 100;
constexpr double kNoiseVariance = 0.02 * 0.02;
// The share of a candidate's variance that no other candidate tells of.
constexpr double kOwnShare = 0.1;
// The correlation falls by e over this many doublings of parameters.
constexpr double kReach = 4;
// How much candidates' times part between two tasks.
constexpr double kLeastDrift = 0.05;
constexpr double kDriftPerDistance = 0.05;
constexpr double kMostDrift = 0.35;
// Errors have long tails, so they are taken to be logistic. This is that distribution's scale for a deviation of 1.
constexpr double kScalePerDeviation = 0.55;

double Position(double parameter) { return std::copysign(std::log2(std::max(std::abs(parameter), 0.5)), parameter); }

}  // namespace

double ExpectedGain(double ratio, double deviation) {
  const double scale = kScalePerDeviation * deviation, lead = std::log(ratio) / scale;
  return scale * (std::max(lead, 0.0) + std::log1p(std::exp(-std::abs(lead))));
}

Belief::Belief(std::span<const Candidate> candidates) {
  std::map<std::string, size_t> kinds, axes;
  double least_ms = HUGE_VAL;
  for (const Candidate& candidate : candidates) {
    kinds_.push_back(kinds.emplace(candidate.name, kinds.size()).first->second);
    for (const auto& [name, value] : candidate.parameters) axes.emplace(name, axes.size());
    if (candidate.estimate) least_ms = std::min(least_ms, candidate.estimate->time_ms);
  }
  // One without an estimate may well be the best, but does not run first.
  const Estimate unknown{std::isfinite(least_ms) ? least_ms * 1.1 : 1, kSpreadWithoutEstimate};
  for (const Candidate& candidate : candidates) {
    std::vector<double>& position = positions_.emplace_back(axes.size());
    for (const auto& [name, value] : candidate.parameters) position[axes[name]] = Position(value) / kReach;
    const Estimate estimate = candidate.estimate.value_or(unknown);
    means_.push_back(std::log(std::max(estimate.time_ms, 1e-9)));
    spreads_.push_back(estimate.spread);
    variances_.push_back(kLevelVariance + estimate.spread * estimate.spread);
  }
}

double Belief::PriorCovariance(size_t a, size_t b) const {
  double likeness = a == b ? 1 : 0;
  if (a != b && kinds_[a] == kinds_[b]) {
    double distance = 0;
    for (size_t i = 0; i < positions_[a].size(); ++i) distance += std::abs(positions_[a][i] - positions_[b][i]);
    likeness = (1 - kOwnShare) * std::exp(-distance);
  }
  return levels_ * kLevelVariance + (spreads_[a] * spreads_[b] + drift_ * drift_) * likeness;
}

void Belief::Observe(size_t candidate, double time_ms) {
  std::vector<double> column(means_.size());
  for (size_t i = 0; i < column.size(); ++i) column[i] = PriorCovariance(i, candidate);
  for (const std::vector<double>& earlier : explained_) {
    for (size_t i = 0; i < column.size(); ++i) column[i] -= earlier[i] * earlier[candidate];
  }
  const double deviation = std::sqrt(std::max(column[candidate], 0.0) + kNoiseVariance);
  const double error = (std::log(time_ms) - means_[candidate]) / deviation;
  for (size_t i = 0; i < column.size(); ++i) {
    column[i] /= deviation;
    means_[i] += column[i] * error;
    variances_[i] -= column[i] * column[i];
  }
  explained_.push_back(std::move(column));
}

void Belief::MoveBy(double distance) {
  drift_ = std::min(kMostDrift, kLeastDrift + kDriftPerDistance * distance);
  ++levels_;
  for (double& variance : variances_) variance += kLevelVariance + drift_ * drift_;
}

double Belief::TimeMs(size_t candidate) const { return std::exp(means_[candidate]); }

double Belief::Gain(size_t candidate, double best_ms) const {
  return ExpectedGain(best_ms / TimeMs(candidate), std::sqrt(std::max(variances_[candidate], kNoiseVariance)));
}

}  // namespace firstpick::select
