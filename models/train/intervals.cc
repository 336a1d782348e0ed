#include "models/train/intervals.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"
#include "models/train/booster.h"

namespace firstpick::models {
namespace {

constexpr size_t kLeastForQuantiles = 30;
constexpr size_t kLeastForTrees = 2800;
constexpr float kWideningForRareSolvers = 2;
constexpr float kSideWithoutData = 0.7F;
constexpr float kLeastSide = 0.01F;
// Below this an error is timer noise, and its logarithm would dominate the fit.
constexpr float kNoiseFloor = 0.02F;

void SetQuantiles(std::vector<float> values, float widening, SolverModel& model) {
  std::ranges::sort(values);
  model.low = widening * std::min(values[values.size() / 10], -kLeastSide);
  model.high = widening * std::max(values[values.size() - 1 - values.size() / 10], kLeastSide);
}

std::vector<float> Standardised(std::span<const Residual> residuals, const Forest& spread) {
  std::vector<float> values;
  for (const Residual& residual : residuals) {
    values.push_back(residual.log_ratio / std::exp(EvaluatePortably(spread.blocks, residual.features)));
  }
  return values;
}

absl::StatusOr<Forest> FitSpread(std::span<const Residual> residuals) {
  std::vector<Features> rows;
  std::vector<float> targets;
  double sum = 0;
  for (const Residual& residual : residuals) {
    rows.push_back(residual.features);
    sum += targets.emplace_back(std::log(std::abs(residual.log_ratio) + kNoiseFloor));
  }
  const auto mean = static_cast<float>(sum / static_cast<double>(targets.size()));
  FP_ASSIGN_OR_RETURN(Booster booster, Booster::ForTraining(rows, {.learning_rate = 0.08, .least_child_weight = 40}));
  std::vector<float> gradients(rows.size());
  std::vector<float> hessians(rows.size(), 1);
  for (size_t tree = 0; tree < kTreesPerBlock; ++tree) {
    FP_ASSIGN_OR_RETURN(const std::span<const float> predicted, booster.PredictTrainingRows());
    for (size_t i = 0; i < rows.size(); ++i) gradients[i] = mean + predicted[i] - targets[i];
    FP_RETURN_IF_ERROR(booster.Boost(gradients, hessians));
  }
  FP_ASSIGN_OR_RETURN(std::vector<TreeBlock> blocks, booster.ToForest());
  return Forest::Owning(std::move(blocks));
}

}  // namespace

absl::Status CalibrateInterval(std::span<const Residual> own, std::span<const Residual> all, SolverModel& model) {
  // The quantiles come from layers that the spread's trees did not see either.
  std::vector<Residual> for_trees;
  std::vector<Residual> for_quantiles;
  for (const Residual& residual : own) (residual.layer % 3 == 0 ? for_quantiles : for_trees).push_back(residual);
  if (for_trees.size() >= kLeastForTrees && for_quantiles.size() >= kLeastForQuantiles) {
    FP_ASSIGN_OR_RETURN(model.spread, FitSpread(for_trees));
    SetQuantiles(Standardised(for_quantiles, model.spread), 1, model);
  } else if (own.size() >= kLeastForQuantiles) {
    SetQuantiles(Standardised(own, {}), 1, model);
  } else if (all.size() >= kLeastForQuantiles) {
    SetQuantiles(Standardised(all, {}), kWideningForRareSolvers, model);
  } else {
    model.low = -kSideWithoutData;
    model.high = kSideWithoutData;
  }
  return absl::OkStatus();
}

}  // namespace firstpick::models
