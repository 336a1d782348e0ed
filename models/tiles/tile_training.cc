#include "models/tiles/tile_training.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "engine/base/status.h"
#include "models/tiles/tile_features.h"
#include "models/train/booster.h"

namespace firstpick {
namespace {

constexpr size_t kTrees = 6 * models::kTreesPerBlock;
constexpr size_t kTreesOverBase = models::kTreesPerBlock;
constexpr models::TreeSettings kTileTrees = {
    .learning_rate = 0.06, .least_child_weight = 3, .feature_share = 0.3, .leaf_damping = 10};

// These are logarithms of times over the best. A configuration this far behind, by the model or in truth, counts e
// times less; how far behind the hopeless ones are is not worth learning.
constexpr double kContention = 0.3;
constexpr double kHopelessLoss = 2.5;
// A larger error pulls no harder.
constexpr double kOutlier = 0.7;

// The configurations of one record that have a time.
struct Contest {
  size_t first = 0;  // among all the rows
  std::vector<double> losses;
  std::vector<double> starts;  // the base's logarithms of times
  double weight = 1;
};

double Prominence(double behind) { return std::exp(-behind / kContention); }

// Only the differences within a record are fitted, and above all those among its contenders.
void SetGradients(const Contest& contest, std::span<const float> sums, std::span<float> gradients,
                  std::span<float> hessians) {
  std::vector<double> errors = contest.starts, weights;
  for (size_t i = 0; i < errors.size(); ++i) errors[i] += sums[contest.first + i];
  const double least = std::ranges::min(errors);
  double total = 0, level = 0;
  for (size_t i = 0; i < errors.size(); ++i) {
    total += weights.emplace_back(Prominence(errors[i] - least) + Prominence(contest.losses[i]) / 2 + 0.02);
    errors[i] -= std::min(contest.losses[i], kHopelessLoss);
    level += weights[i] * errors[i];
  }
  for (size_t i = 0; i < errors.size(); ++i) {
    const double error = errors[i] - level / total;
    const double hessian = contest.weight * weights[i] / std::sqrt(total) / std::hypot(1, error / kOutlier);
    gradients[contest.first + i] = static_cast<float>(hessian * error);
    hessians[contest.first + i] = static_cast<float>(hessian);
  }
}

KnownCall KnownCallOf(const TileRecord& record, std::span<const models::TreeBlock> forest) {
  const std::vector<TileRow> rows = RowsOf(record.configs, record.device);
  const double best_ms = record.BestMs();
  std::vector<double> errors;
  double total = 0, level = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const double ms = record.times_ms[i].value_or(best_ms * std::exp(kHopelessLoss));
    const double weight = Prominence(std::log(ms / best_ms));
    level += weight * errors.emplace_back(std::log(ms) - ModelledLogTime(forest, rows[i]));
    total += weight;
  }
  KnownCall call{record.device.architecture, PositionOfCall(record.sizes, record.configs), {}};
  // Without their common part, so that a configuration that the record lacks is compared fairly.
  for (size_t i = 0; i < rows.size(); ++i) {
    call.errors.emplace_back(KeyOfConfig(record.configs[i]), std::clamp(errors[i] - level / total, -10.0, 10.0));
  }
  return call;
}

}  // namespace

absl::StatusOr<TileModel> TrainTileModel(std::span<const TileRecord* const> records, TileModel base,
                                         const std::function<void(double done)>& progress) {
  std::map<std::string, double> records_by_kernel;
  for (const TileRecord* record : records) ++records_by_kernel[record->kernel];
  std::vector<models::Features> features;
  std::vector<Contest> contests;
  for (const TileRecord* record : records) {
    // Another size of a kernel tells less than another kernel.
    Contest contest{features.size(), {}, {}, 1 / std::sqrt(records_by_kernel[record->kernel])};
    const std::vector<TileRow> rows = RowsOf(record->configs, record->device);
    const double best_ms = record->BestMs();
    for (size_t i = 0; i < rows.size(); ++i) {
      const std::optional<double>& ms = record->times_ms[i];
      if (!ms) continue;
      features.push_back(rows[i].features);
      contest.losses.push_back(std::log(*ms / best_ms));
      contest.starts.push_back(ModelledLogTime(base.forest, rows[i]));
    }
    contests.push_back(std::move(contest));
  }

  FP_ASSIGN_OR_RETURN(models::Booster booster, models::Booster::ForTraining(features, kTileTrees));
  const size_t trees = base.forest.empty() ? kTrees : kTreesOverBase;
  std::vector<float> gradients(features.size()), hessians(features.size());
  for (size_t tree = 0; tree < trees; ++tree) {
    FP_ASSIGN_OR_RETURN(const std::span<const float> sums, booster.PredictTrainingRows());
    for (const Contest& contest : contests) SetGradients(contest, sums, gradients, hessians);
    FP_RETURN_IF_ERROR(booster.Boost(gradients, hessians));
    progress(static_cast<double>(tree + 1) / static_cast<double>(trees));
  }
  FP_ASSIGN_OR_RETURN(const std::vector<models::TreeBlock> added, booster.ToForest());
  base.forest.insert(base.forest.end(), added.begin(), added.end());
  for (const TileRecord* record : records) base.known_calls.emplace(record->kernel, KnownCallOf(*record, base.forest));
  return base;
}

}  // namespace firstpick
