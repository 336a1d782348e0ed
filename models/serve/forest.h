// Gradient-boosted trees in a form made for one prediction at a time.
//
// Features are bytes and trees are complete, of depth 6. A block holds 32 trees with each node's features and
// thresholds side by side, so that one 256-bit register walks all 32 a level at a time: blends pick each tree's node,
// and byte shuffles fetch its feature. No step gathers from memory or branches on data until the 32 leaves are read.
// A feature is never missing, so there is no default direction.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace firstpick::models {

inline constexpr size_t kFeatureCount = 80;
inline constexpr size_t kTreeDepth = 6;
inline constexpr size_t kLeavesPerTree = size_t{1} << kTreeDepth;
inline constexpr size_t kNodesPerTree = kLeavesPerTree - 1;
inline constexpr size_t kTreesPerBlock = 32;

using Features = std::array<uint8_t, kFeatureCount>;

// The feature that a split's byte stands for: its own value, if that is one.
constexpr size_t FeatureOf(uint8_t byte) { return (byte & 64U) != 0 ? 64U + byte % 16U : byte % 64U; }

// Node i has the children 2i+1 and 2i+2, and goes to the second if its feature is at least its threshold.
// A block of zeros predicts 0, and any bytes are safe to evaluate.
struct alignas(64) TreeBlock {
  struct Split {
    std::array<uint8_t, kTreesPerBlock> feature;
    std::array<uint8_t, kTreesPerBlock> threshold;
  };

  std::array<Split, kNodesPerTree> splits;
  std::array<std::array<float, kLeavesPerTree>, kTreesPerBlock> leaves;
};

// The sum of the leaves that the features reach. All evaluators add in the same order, and so give the same bits.
using ForestEvaluator = float (*)(std::span<const TreeBlock> forest, const Features& features);

float EvaluatePortably(std::span<const TreeBlock> forest, const Features& features);

// Those that this processor can run, the slowest first.
std::vector<ForestEvaluator> SupportedEvaluators();
inline ForestEvaluator FastestEvaluator() { return SupportedEvaluators().back(); }

}  // namespace firstpick::models
