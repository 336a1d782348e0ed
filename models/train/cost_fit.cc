#include "models/train/cost_fit.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/base/median.h"

namespace firstpick::models {
namespace {

constexpr size_t kMostSamples = 6000;
constexpr int kIterations = 90;
constexpr double kLoosePriorStrength = 3;
constexpr double kFirmPriorStrength = 8;
// Errors beyond this, in logarithms, count linearly and not squared.
constexpr double kCostRobustBeyond = 0.3;
// Keeps every weight a finite float, and the launch's above zero.
constexpr double kLeastWeight = 1e-12;
constexpr double kGreatestWeight = 1e12;

std::vector<CostSample> Thinned(std::span<const CostSample> samples) {
  std::vector<CostSample> kept;
  const size_t count = std::min(samples.size(), kMostSamples);
  for (size_t i = 0; i < count; ++i) kept.push_back(samples[i * samples.size() / count]);
  return kept;
}

float Limited(double weight) { return static_cast<float>(std::clamp(weight, kLeastWeight, kGreatestWeight)); }

}  // namespace

Terms EvenWeights(std::span<const CostSample> samples) {
  const std::vector<CostSample> kept = Thinned(samples);
  Terms weights{};
  for (size_t term = 0; term < kTermCount; ++term) {
    std::vector<double> ratios;
    for (const CostSample& sample : kept) {
      if (const double value = (*sample.terms)[term]; value > 0)
        ratios.push_back(std::exp(double{sample.log_ms}) / value);
    }
    if (!ratios.empty()) weights[term] = Limited(Median(std::move(ratios)) / kTermCount);
  }
  // Large problems say nothing of launches, nor single images of batches; an even share would then be far too much.
  weights[kLaunchTerm] = std::min(weights[kLaunchTerm], 2.0F);
  weights[kLaunchPerImageTerm] = std::min(weights[kLaunchPerImageTerm], 0.2F);
  return weights;
}

Terms ScaledWeights(Terms weights, float log_factor) {
  for (float& weight : weights) weight = weight > 0 ? Limited(weight * std::exp(double{log_factor})) : 0;
  return weights;
}

// Each weight moves against the mean error of the samples, each counted by that term's share in its cost.
Terms FitWeights(std::span<const CostSample> samples, const Terms& prior, Prior firmness) {
  const double strength = firmness == Prior::kFirm ? kFirmPriorStrength : kLoosePriorStrength;
  const std::vector<CostSample> kept = Thinned(samples);
  Terms weights = prior;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    std::array<double, kTermCount> errors{};
    std::array<double, kTermCount> shares{};
    for (const CostSample& sample : kept) {
      std::array<double, kTermCount> parts{};
      double cost = 0;
      for (size_t term = 0; term < kTermCount; ++term)
        cost += parts[term] = double{weights[term]} * (*sample.terms)[term];
      const double error = std::log(cost) - sample.log_ms;
      const double influence = sample.weight / std::max(std::abs(error), kCostRobustBeyond) / cost;
      for (size_t term = 0; term < kTermCount; ++term) {
        shares[term] += influence * parts[term];
        errors[term] += influence * parts[term] * error;
      }
    }
    for (size_t term = 0; term < kTermCount; ++term) {
      if (prior[term] == 0) continue;
      const double drift = std::log(double{weights[term]} / prior[term]);
      weights[term] = Limited(weights[term] * std::exp(-(errors[term] + strength * drift) / (shares[term] + strength)));
    }
  }
  return weights;
}

}  // namespace firstpick::models
