#include "models/train/boosting.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"
#include "models/train/booster.h"

namespace firstpick::models {
namespace {

// All in logarithms of time.
constexpr float kRobustBeyond = 0.3F;
constexpr float kOrderTemperature = 0.15F;
constexpr float kLargestOrderCost = 4;
constexpr float kOmittedOrderCost = 0.25F;
constexpr float kBoundWeight = 0.1F;
constexpr float kContendingWithin = 0.4F;
constexpr float kOmittedWithin = 1.5F;  // an omitted solver that starts further behind needs no push

// More would lower the regret a little, and raise the time error by pushing close times apart.
constexpr float kOrderWeight = 2;
// With more timings than this, the pairs would together push the best one's time out of its interval. MIOpen's records
// never have so many.
constexpr size_t kCrowdedBeyond = 10;
constexpr float kCrowdedOrderWeight = 0.5F;
constexpr float kCrowdedWeightOfBest = 2;
// A pair that stays badly out of order is mostly noise, and is given up by this much in the end. Any sooner, and the
// trees would give up on pairs that the costs alone got wrong.
constexpr float kMostGivenUp = 0.8F;
constexpr float kGivingUpFrom = 0.15F;  // of the rounds
constexpr float kGivingUpUntil = 0.65F;
// A solver that is many times too slow is rare, but no noise, and its pair is never given up.
constexpr float kNoiseUpTo = 1;
constexpr float kNoNoiseFrom = 2;

constexpr size_t kLeastRowsForTrees = 16;
// In a large dataset, a solver as rare as this is not worth the room of a block.
constexpr size_t kExamplesPerLeastRow = 1500;
constexpr size_t kMostBlocks = 8;
constexpr double kContendersForOneBlock = 640;
constexpr uint32_t kManyConfigurations = 32;
constexpr size_t kBlocksOfManyConfigurations = 3;
constexpr size_t kDraftSaving = 3;

// A few hundred records are easily overfitted. In a large file, cautious trees miss the rare kinds of problem on which
// a solver is many times too slow.
constexpr TreeSettings kCautiousTrees = {.learning_rate = 0.25, .feature_share = 0.3, .leaf_damping = 20};
constexpr TreeSettings kKeenTrees = {.learning_rate = 0.3, .feature_share = 0.5, .leaf_damping = 12};
// Only a few features tell configurations apart, so a split must be offered most.
constexpr TreeSettings kSharedTrees = {.learning_rate = 0.35, .feature_share = 0.8, .leaf_damping = 20};
constexpr double kRateOfOneBlock = 0.4;

// One solver's rows and trees.
struct Lane {
  std::vector<Features> features;
  std::vector<float> start;
  std::vector<float> measured;
  std::vector<float> weight;
  std::vector<uint8_t> is_bound;  // the solver is omitted, and `measured` is only the least that it can have taken
  size_t measurements = 0;
  size_t contenders = 0;
  uint32_t most_sharers = 1;  // the configurations whose trees these are

  size_t trees = 0;
  std::optional<Booster> booster;
  std::vector<float> predicted, gradient, hessian;
};

struct Row {
  uint32_t solver = 0;
  uint32_t index = 0;
};

struct OrderedPair {
  Row best;
  Row slower;
  float cost = 0;
  float may_be_noise = 1;
};

float Ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.0F, 1.0F); }

size_t TreesFor(const Lane& lane, size_t examples) {
  if (lane.measurements < std::max(kLeastRowsForTrees, examples / kExamplesPerLeastRow)) return 0;
  // Every configuration walks them in each query, which bounds their number.
  if (lane.most_sharers > kManyConfigurations) return kTreesPerBlock * kBlocksOfManyConfigurations;
  const double blocks = std::round(std::sqrt(static_cast<double>(lane.contenders) / kContendersForOneBlock));
  // A few hundred records, as a user has, still gain from a second block.
  const size_t least = lane.contenders >= 300 ? 2 : 1;
  return kTreesPerBlock * std::clamp(static_cast<size_t>(blocks), least, kMostBlocks);
}

class JointBooster {
 public:
  explicit JointBooster(size_t solver_count) : lanes_(solver_count) {}

  void AddExample(const Example& example, const StartingPoint& start) {
    ++examples_;
    const float best_log_ms = example.timings.front().log_ms;
    const bool crowded = example.timings.size() > kCrowdedBeyond;
    const float order_weight = example.weight * (crowded ? kCrowdedOrderWeight : kOrderWeight);
    std::optional<Row> best;
    for (const Timing& timing : example.timings) {
      const std::optional<Start> from = start(timing.solver, example.description);
      if (!from) continue;
      const bool is_best = &timing == &example.timings.front();
      const float weight = example.weight * (crowded && is_best ? kCrowdedWeightOfBest : 1);
      const Row row = AddRow(timing.solver, *from, timing.log_ms, weight, false);
      const float behind = timing.log_ms - best_log_ms;
      ++lanes_[row.solver].measurements;
      lanes_[row.solver].contenders += behind < kContendingWithin ? 1 : 0;
      if (best) {
        pairs_.push_back({*best, row, order_weight * std::min(behind, kLargestOrderCost),
                          1 - Ramp(behind, kNoiseUpTo, kNoNoiseFrom)});
      }
      if (is_best) best = row;
    }
    for (const uint32_t solver : example.omitted) {
      const std::optional<Start> from = start(solver, example.description);
      if (!best || !from || from->log_ms > best_log_ms + kOmittedWithin) continue;
      const float weight = example.weight * example.omission_weight;
      const Row row =
          AddRow(solver, *from, example.timings.back().log_ms, example.full ? kBoundWeight * weight : 0, true);
      pairs_.push_back({*best, row, weight * kOmittedOrderCost});
    }
  }

  absl::Status Run(const BoostingSettings& settings) {
    size_t rounds = 0;
    for (Lane& lane : lanes_) {
      lane.predicted = lane.start;
      lane.trees = TreesFor(lane, examples_);
      if (lane.trees == 0) continue;
      TreeSettings tree = examples_ < kManyExamples ? kCautiousTrees : kKeenTrees;
      if (lane.most_sharers > 1) tree = kSharedTrees;
      if (lane.trees == kTreesPerBlock) tree.learning_rate = kRateOfOneBlock;
      if (settings.draft && lane.trees > 2 * kTreesPerBlock) {
        lane.trees /= kDraftSaving;
        tree.learning_rate *= 2;
      }
      FP_ASSIGN_OR_RETURN(lane.booster, Booster::ForTraining(lane.features, tree));
      rounds = std::max(rounds, lane.trees);
    }
    for (size_t round = 0; round < rounds; ++round) {
      const float done = static_cast<float>(round) / static_cast<float>(rounds);
      ComputeGradients(kMostGivenUp * Ramp(done, kGivingUpFrom, kGivingUpUntil));
      for (Lane& lane : lanes_) {
        // A smaller forest spreads its trees over the rounds, so that all mature together.
        if ((round + 1) * lane.trees / rounds > round * lane.trees / rounds) FP_RETURN_IF_ERROR(AddTree(lane));
      }
      settings.report_progress(static_cast<double>(round + 1) / static_cast<double>(rounds));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<std::vector<TreeBlock>>> Forests() const {
    std::vector<std::vector<TreeBlock>> forests;
    for (const Lane& lane : lanes_) {
      FP_ASSIGN_OR_RETURN(forests.emplace_back(), lane.booster ? lane.booster->ToForest() : std::vector<TreeBlock>());
    }
    return forests;
  }

 private:
  Row AddRow(uint32_t solver, const Start& start, float measured, float weight, bool is_bound) {
    Lane& lane = lanes_[start.forest];
    lane.most_sharers = std::max(lane.most_sharers, solver - start.forest + 1);
    lane.features.push_back(start.features);
    lane.start.push_back(start.log_ms);
    lane.measured.push_back(measured);
    lane.weight.push_back(weight);
    lane.is_bound.push_back(is_bound ? 1 : 0);
    return {start.forest, static_cast<uint32_t>(lane.start.size() - 1)};
  }

  void ComputeGradients(float given_up) {
    for (Lane& lane : lanes_) {
      lane.gradient.resize(lane.start.size());
      lane.hessian.resize(lane.start.size());
      for (size_t i = 0; i < lane.start.size(); ++i) {
        const float error = lane.predicted[i] - lane.measured[i];
        const float weight = lane.is_bound[i] != 0 && error > 0 ? 0 : lane.weight[i];
        lane.hessian[i] = weight / std::sqrt(1 + error * error / (kRobustBeyond * kRobustBeyond));
        lane.gradient[i] = lane.hessian[i] * error;
      }
    }
    for (const auto& [best, slower, cost, may_be_noise] : pairs_) {
      const float lead = lanes_[slower.solver].predicted[slower.index] - lanes_[best.solver].predicted[best.index];
      const float wrong = 1 / (1 + std::exp(std::min(lead / kOrderTemperature, 30.0F)));
      // Doubled since both sides step at once, and kept from vanishing where the order is badly wrong.
      const float curvature = 2 * cost * wrong * std::max(1 - wrong, 0.25F) / kOrderTemperature;
      const float push = cost * wrong * (1 - given_up * may_be_noise * wrong);
      lanes_[best.solver].gradient[best.index] += push;
      lanes_[slower.solver].gradient[slower.index] -= push;
      lanes_[best.solver].hessian[best.index] += curvature;
      lanes_[slower.solver].hessian[slower.index] += curvature;
    }
  }

  static absl::Status AddTree(Lane& lane) {
    FP_RETURN_IF_ERROR(lane.booster->Boost(lane.gradient, lane.hessian));
    FP_ASSIGN_OR_RETURN(const std::span<const float> corrections, lane.booster->PredictTrainingRows());
    std::ranges::transform(lane.start, corrections, lane.predicted.begin(), std::plus());
    return absl::OkStatus();
  }

  std::vector<Lane> lanes_;
  std::vector<OrderedPair> pairs_;
  size_t examples_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<std::vector<TreeBlock>>> BoostTogether(std::span<const Example* const> examples,
                                                                  size_t solver_count, const StartingPoint& start,
                                                                  const BoostingSettings& settings) {
  JointBooster booster(solver_count);
  for (const Example* const example : examples) booster.AddExample(*example, start);
  FP_RETURN_IF_ERROR(booster.Run(settings));
  return booster.Forests();
}

}  // namespace firstpick::models
