#include "models/serve/forest_rows.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "engine/base/widest_vectors.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace firstpick::models {
namespace {

constexpr size_t kSetBytes = kMostRows / 8;
constexpr size_t kThresholds = UINT8_MAX + 1;

// Row r is bit r / 32 of byte r % 32. In this order a set is made from bytes, and turned into bytes, within each lane.
struct alignas(kSetBytes) RowSet {
  Vector<uint64_t, kSetBytes> bits;
};

void SetToRowsReaching(uint8_t threshold, const ByRow<uint8_t>& column, RowSet& set) {
  std::array<uint8_t, kSetBytes> bytes;
  for (size_t i = 0; i < kSetBytes; ++i) {
    uint8_t byte = 0;
#pragma GCC unroll 8
    for (size_t bit = 0; bit < 8; ++bit) {
      if (column[bit * kSetBytes + i] >= threshold) byte = static_cast<uint8_t>(byte + (1U << bit));
    }
    bytes[i] = byte;
  }
  std::memcpy(&set, bytes.data(), kSetBytes);
}

// The rows that turn right at the node that each has reached, among the 2^kLevels that start at `first`.
template <size_t kLevels>
void TurnAt(const uint16_t* first, const RowSet* sets, const RowSet* earlier_turns, RowSet& turn) {
  if constexpr (kLevels == 0) {
    turn.bits = sets[*first].bits;
  } else {
    RowSet left, right;
    TurnAt<kLevels - 1>(first, sets, earlier_turns - 1, left);
    TurnAt<kLevels - 1>(first + (1 << (kLevels - 1)), sets, earlier_turns - 1, right);
    turn.bits = (left.bits & ~earlier_turns->bits) | (right.bits & earlier_turns->bits);
  }
}

// One of the three steps that transpose the 8 by 8 bits at each byte's place.
template <size_t kDistance>
void SwapBits(uint64_t mask, std::array<RowSet, 8>& planes) {
#pragma GCC unroll 8
  for (size_t i = 0; i < planes.size(); ++i) {
    if ((i & kDistance) != 0) continue;
    const RowSet differing = {((planes[i].bits >> kDistance) ^ planes[i + kDistance].bits) & mask};
    planes[i].bits ^= differing.bits << kDistance;
    planes[i + kDistance].bits ^= differing.bits;
  }
}

// A leaf's number has a bit for each turn on the way to it, the first turn highest.
void FindLeaves(const std::array<uint16_t, kNodesPerTree>& nodes, const RowSet* sets, ByRow<uint8_t>& leaves) {
  std::array<RowSet, 8> planes;
  planes[6] = planes[7] = RowSet();
  [&]<size_t... kLevel>(std::index_sequence<kLevel...>) {
    (TurnAt<kLevel>(&nodes[(1 << kLevel) - 1], sets, &planes[kTreeDepth - 1], planes[kTreeDepth - 1 - kLevel]), ...);
  }(std::make_index_sequence<kTreeDepth>());
  SwapBits<4>(0x0F0F0F0F0F0F0F0F, planes);
  SwapBits<2>(0x3333333333333333, planes);
  SwapBits<1>(0x5555555555555555, planes);
#pragma GCC unroll 8
  for (size_t i = 0; i < planes.size(); ++i) std::memcpy(&leaves[i * kSetBytes], &planes[i].bits, kSetBytes);
}

using LeafValues = std::array<float, kLeavesPerTree>;

template <size_t kBytes>
void AddLeaves(VectorBytes<kBytes> /*width*/, const LeafValues& values, std::span<const uint8_t> leaves,
               ByRow<float>& sums) {
  for (size_t row = 0; row < leaves.size(); ++row) sums[row] += values[leaves[row]];
}

#if defined(__x86_64__)
// A tree's values fit in four registers.
[[gnu::target("avx512f")]] void AddLeaves(VectorBytes<64> /*width*/, const LeafValues& values,
                                          std::span<const uint8_t> leaves, ByRow<float>& sums) {
  const __m512 quarters[] = {_mm512_loadu_ps(values.data()), _mm512_loadu_ps(&values[16]), _mm512_loadu_ps(&values[32]),
                             _mm512_loadu_ps(&values[48])};
  for (size_t row = 0; row < leaves.size(); row += 16) {
    const __m512i leaf =
        _mm512_maskz_cvtepu8_epi32(0xFFFF, _mm_loadu_si128(reinterpret_cast<const __m128i*>(&leaves[row])));
    const __m512 value = _mm512_mask_mov_ps(_mm512_permutex2var_ps(quarters[0], leaf, quarters[1]),
                                            _mm512_test_epi32_mask(leaf, _mm512_set1_epi32(32)),
                                            _mm512_permutex2var_ps(quarters[2], leaf, quarters[3]));
    _mm512_storeu_ps(&sums[row], _mm512_loadu_ps(&sums[row]) + value);
  }
}
#endif

}  // namespace

RowForest::RowForest(std::span<const TreeBlock> blocks) : blocks_(blocks) {
  for (const TreeBlock& block : blocks) {
    for (size_t tree = 0; tree < kTreesPerBlock; ++tree) {
      std::ranges::transform(block.splits, trees_.emplace_back().begin(), [&](const TreeBlock::Split& split) {
        return static_cast<uint16_t>(FeatureOf(split.feature[tree]) * kThresholds + split.threshold[tree]);
      });
    }
  }
  // So far the nodes are numbered among all the comparisons that there could be.
  std::vector<uint16_t> places(kFeatureCount * kThresholds);
  for (const auto& nodes : trees_) {
    for (const uint16_t node : nodes) places[node] = 1;
  }
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] == 0) continue;
    places[i] = static_cast<uint16_t>(comparisons_.size());
    comparisons_.push_back({static_cast<uint8_t>(i / kThresholds), static_cast<uint8_t>(i % kThresholds)});
  }
  for (auto& nodes : trees_) {
    for (uint16_t& node : nodes) node = places[node];
  }
}

ByRow<float> RowForest::Evaluate(const FeatureRows& rows) const {
  const auto sets = std::make_unique_for_overwrite<RowSet[]>(comparisons_.size());
  return WithWidestVectors([&](auto width) {
    for (RowSet* set = sets.get(); const auto [feature, threshold] : comparisons_) {
      if (feature < kSharedFeatures) {
        set->bits = RowSet().bits - (rows.shared[feature] >= threshold ? 1U : 0U);
      } else {
        SetToRowsReaching(threshold, rows.columns[feature - kSharedFeatures], *set);
      }
      ++set;
    }
    alignas(64) std::array<ByRow<float>, 4> sums{};  // in the order of a ForestEvaluator
    alignas(64) ByRow<uint8_t> leaves;
    for (size_t tree = 0; tree < trees_.size(); ++tree) {
      FindLeaves(trees_[tree], sets.get(), leaves);
      AddLeaves(width, blocks_[tree / kTreesPerBlock].leaves[tree % kTreesPerBlock], {leaves.data(), rows.count},
                sums[tree % sums.size()]);
    }
    ByRow<float> totals;
    for (size_t row = 0; row < kMostRows; ++row)
      totals[row] = (sums[0][row] + sums[1][row]) + (sums[2][row] + sums[3][row]);
    return totals;
  });
}

}  // namespace firstpick::models
