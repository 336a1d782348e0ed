// The network that scores a solver's configurations for a problem.
//
// The problem passes once through a small perceptron. A configuration's score is the product of that output with its
// own learned vector, plus a learned weighing of how its tile fits the problem and fills the device. Training and
// serving share this code. Each has its own products, with weights in float and in bfloat16.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "engine/problem/problem.h"
#include "models/serve/tiling.h"

namespace firstpick::configs {

inline constexpr size_t kWidth = 256;
inline constexpr size_t kLayers = 3;  // after the input's
inline constexpr size_t kInputRows = 2304;
inline constexpr size_t kTrunkWeights = (kInputRows + kLayers * kWidth) * kWidth;
// The assembly solvers read one half of the output, and the others the other. The fit's weights end a half.
inline constexpr size_t kVectorSize = kWidth / 2;
inline constexpr size_t kFitSize = 16;
inline constexpr size_t kFitStart = kVectorSize - kFitSize;

// The architectures that have predictions. A set of them has one bit for each.
inline constexpr std::array<std::string_view, 4> kArchitectures = {"gfx908", "gfx90a", "gfx942", "gfx950"};

struct Target {
  size_t architecture = 0;
  int64_t units = 1;
};

// A row of weights, and what it is multiplied by.
struct Term {
  uint32_t row;
  float value;
};
using Terms = absl::InlinedVector<Term, kWidth>;

// Reads only what a perf-db's key has.
Terms DescribeProblem(const Convolution& problem, Target target);

using models::Product;
using models::Tiling;

Product ProductOf(const Convolution& problem, Target target);

using Fit = std::array<float, kFitSize>;
// Writes one for each tiling.
void FindFits(const Product& product, std::span<const Tiling> tilings, Fit* fits);

constexpr size_t HalfOf(std::string_view solver) { return solver.starts_with("ConvAsm") ? 0 : kVectorSize; }

using Row = std::array<float, kWidth>;

// The units that pass the rectifier, as terms of `layer`. The first is constant, which gives the biases.
[[gnu::always_inline]] inline void Rectify(const Row& sum, size_t layer, Terms& active) {
  const auto first = static_cast<uint32_t>(kInputRows + layer * kWidth);
  active.resize(kWidth);
  Term* const terms = active.data();
  terms[0] = {first, 1};
  size_t count = 1;
  for (uint32_t unit = 1; unit < kWidth; ++unit) {
    terms[count] = {first + unit, sum[unit]};
    count += sum[unit] > 0 ? 1 : 0;
  }
  active.resize(count);
}

}  // namespace firstpick::configs
