#include "models/train/solver_costs.h"

#include <algorithm>
#include <cmath>

#include "models/train/cost_fit.h"

namespace firstpick::models {
namespace {

// The share of the base's correction that is kept without evidence, and how much evidence it takes to move that.
constexpr double kUsualShare = 0.75;
constexpr double kShareStiffness = 3;
constexpr int kShareRounds = 3;
// Even far from its data, a refitted model predicts another release or device better than the base does.
constexpr float kMostFaded = 0.25F;
// Errors beyond this, in logarithms, count linearly and not squared.
constexpr double kShareRobustBeyond = 0.1;

SolverModel WithDomains(std::span<const Measured> measured) {
  SolverModel model;
  model.measurements = std::ssize(measured);
  for (const Measured& one : measured) {
    model.types[one.example->description.type_class].domain.Include(one.example->description.features);
  }
  return model;
}

// The measurements of one type class, each with `target(index)` for the logarithm of its cost.
template <typename Target>
std::vector<CostSample> SamplesOf(std::span<const Measured> measured, size_t type, const Target& target) {
  std::vector<CostSample> samples;
  for (size_t i = 0; i < measured.size(); ++i) {
    const Example& example = *measured[i].example;
    if (example.description.type_class == type)
      samples.push_back({&example.description.terms, target(i), example.weight});
  }
  return samples;
}

// The slope of what the costs leave of the times, against the base's correction.
float FitShare(std::span<const Measured> measured, std::span<const LogTime> inherited, const SolverModel& model) {
  double weights = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
  for (size_t i = 0; i < measured.size(); ++i) {
    const Description& description = measured[i].example->description;
    const double x = inherited[i].correction;
    const double y = measured[i].log_ms - std::log(model.types[description.type_class].CostMs(description.terms));
    const double weight =
        measured[i].example->weight / std::max(std::abs(y - model.inherited_share * x), kShareRobustBeyond);
    weights += weight;
    sum_x += weight * x;
    sum_y += weight * y;
    sum_xx += weight * x * x;
    sum_xy += weight * x * y;
  }
  const double slope = (sum_xy - sum_x * sum_y / weights + kShareStiffness * kUsualShare) /
                       (sum_xx - sum_x * sum_x / weights + kShareStiffness);
  return static_cast<float>(std::clamp(slope, 0.0, 1.0));
}

}  // namespace

SolverModel FitCosts(std::span<const Measured> measured) {
  SolverModel model = WithDomains(measured);
  std::vector<CostSample> all;
  for (const auto& [example, log_ms] : measured) all.push_back({&example->description.terms, log_ms, example->weight});
  const Terms common = FitWeights(all, EvenWeights(all));
  for (size_t type = 0; type < kTypeClasses; ++type) {
    model.types[type].weights =
        FitWeights(SamplesOf(measured, type, [&](size_t i) { return measured[i].log_ms; }), common);
  }
  return model;
}

SolverModel RefitCosts(std::span<const Measured> measured, const SolverModel& base, const BaseOffsets& offsets) {
  SolverModel model = WithDomains(measured);
  model.base = std::make_shared<const SolverModel>(base);
  model.most_faded = kMostFaded;
  std::vector<LogTime> inherited;
  const ForestEvaluator evaluate = FastestEvaluator();
  for (const Measured& one : measured) inherited.push_back(base.Predict(one.example->description, evaluate));

  std::array<Terms, kTypeClasses> priors{};
  for (size_t type = 0; type < kTypeClasses; ++type) {
    const float offset = model.types[type].base_offset = offsets.by_type[type];
    priors[type] = ScaledWeights(base.types[type].weights, offset);
    // A base may have given way to its own base on these problems, and its weights then say little.
    if (base.base == nullptr) continue;
    priors[type] =
        FitWeights(SamplesOf(measured, type, [&](size_t i) { return inherited[i].cost + offset; }), priors[type]);
  }
  const auto cost_of = [&](size_t i) { return measured[i].log_ms - model.inherited_share * inherited[i].correction; };
  model.inherited_share = kUsualShare;
  for (int round = 0; round < kShareRounds; ++round) {
    if (round > 0) model.inherited_share = FitShare(measured, inherited, model);
    for (size_t type = 0; type < kTypeClasses; ++type) {
      model.types[type].weights = FitWeights(SamplesOf(measured, type, cost_of), priors[type], Prior::kFirm);
    }
  }
  return model;
}

SolverModel Shifted(SolverModel base, const BaseOffsets& offsets) {
  for (size_t type = 0; type < kTypeClasses; ++type) {
    base.types[type].weights = ScaledWeights(base.types[type].weights, offsets.by_type[type]);
    base.types[type].base_offset += offsets.by_type[type];
  }
  base.scaling_measurements = offsets.scaling_measurements;
  return base;
}

}  // namespace firstpick::models
