#include "models/serve/attribution.h"

#include <algorithm>
#include <cmath>

namespace firstpick::models {
namespace {

void AddTree(const TreeBlock& block, size_t tree, const Features& features, float weight, Attribution& parts) {
  std::array<float, kNodesPerTree + kLeavesPerTree> means{};
  std::ranges::copy(block.leaves[tree], means.begin() + kNodesPerTree);
  for (size_t node = kNodesPerTree; node-- > 0;) {
    // A threshold of 0 only pads a shallow tree: nothing goes left of it.
    const bool pads = block.splits[node].threshold[tree] == 0;
    means[node] = pads ? means[2 * node + 2] : (means[2 * node + 1] + means[2 * node + 2]) / 2;
  }
  std::array<size_t, kTreeDepth> asked{};
  std::array<float, kTreeDepth> steps{};
  float all_steps = 0;
  size_t node = 0;
  for (size_t level = 0; level < kTreeDepth; ++level) {
    asked[level] = FeatureOf(block.splits[node].feature[tree]);
    const size_t child = 2 * node + (features[asked[level]] >= block.splits[node].threshold[tree] ? 2 : 1);
    all_steps += steps[level] = std::abs(means[child] - means[node]);
    node = child;
  }
  const float leaf = weight * means[node];
  if (all_steps == 0) {
    parts.log_cost += leaf;
    return;
  }
  for (size_t level = 0; level < kTreeDepth; ++level)
    parts.log_factors[asked[level]] += leaf * steps[level] / all_steps;
}

}  // namespace

// Unrolls SolverModel::Predict: each model down the chain of bases has one weight for its cost and one for its trees.
Attribution Attribute(const SolverModel& model, const Description& plain) {
  const Description description = model.configuration ? Configured(plain, *model.configuration) : plain;
  Attribution parts;
  float cost_weight = 1;
  float tree_weight = 1;
  for (const SolverModel* link = &model; link != nullptr; link = link->base.get()) {
    const TypeModel& type = link->types[description.type_class];
    const float faded = link->Faded(description);
    const float cost_ms = type.CostMs(description.terms);
    parts.log_cost += cost_weight * std::lerp(std::log(cost_ms), type.base_offset, faded);
    for (size_t i = 0; i < kTermCount; ++i) {
      parts.cost_shares[i] += cost_weight * (1 - faded) * (type.weights[i] * description.terms[i] / cost_ms);
    }
    for (const TreeBlock& block : link->correction.blocks) {
      for (size_t tree = 0; tree < kTreesPerBlock; ++tree) {
        AddTree(block, tree, description.features, tree_weight * (1 - faded), parts);
      }
    }
    cost_weight *= faded;
    tree_weight *= std::lerp(link->inherited_share, 1.0F, faded);
  }
  return parts;
}

}  // namespace firstpick::models
