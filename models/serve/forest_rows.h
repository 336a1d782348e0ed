// A forest on many rows of features that differ only in their last few, as the configurations of one solver do.
//
// Each distinct comparison is made once, and gives a set of rows with a bit for each. Bitwise operations on those sets
// then walk a tree for all the rows at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "models/serve/forest.h"

namespace firstpick::models {

inline constexpr size_t kMostRows = 256;
inline constexpr size_t kSharedFeatures = 64;

template <typename Value>
using ByRow = std::array<Value, kMostRows>;

struct FeatureRows {
  alignas(64) std::array<ByRow<uint8_t>, kFeatureCount - kSharedFeatures> columns{};
  Features shared{};  // its last ones are not read
  size_t count = 0;
};

class RowForest {
 public:
  // The blocks must outlive it.
  explicit RowForest(std::span<const TreeBlock> blocks);

  // For each of the rows, the very bits that a ForestEvaluator gives.
  ByRow<float> Evaluate(const FeatureRows& rows) const;

 private:
  struct Comparison {
    uint8_t feature, threshold;
  };

  std::span<const TreeBlock> blocks_;
  std::vector<Comparison> comparisons_;                     // by feature
  std::vector<std::array<uint16_t, kNodesPerTree>> trees_;  // each node's comparison
};

}  // namespace firstpick::models
