// What a model sees of a problem on a device. Training and ranking both call Describe, and nothing else.
//
// A model's time is a weighted sum of cost terms, times a correction from trees. The terms carry the growth with size,
// also beyond the data; the trees, which see sizes on a logarithmic scale of bytes, learn the quirks.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "engine/device/device.h"
#include "engine/problem/problem.h"
#include "models/serve/forest.h"
#include "models/serve/tiling.h"

namespace firstpick::models {

inline constexpr size_t kTermCount = 16;
// FP32, FP16, BF16 and the rest: kernels differ enough by type that each has its own weights.
inline constexpr size_t kTypeClasses = 4;
// The first features are the layer's plain sizes.
inline constexpr size_t kSizeFeatureCount = 16;
inline constexpr size_t kLaunchTerm = 0;
inline constexpr size_t kLaunchPerImageTerm = 1;

using Terms = std::array<float, kTermCount>;

[[gnu::always_inline]] inline float WeightedSum(const Terms& weights, const Terms& terms) {
  std::array<float, 4> sums{};  // one vector register
#pragma GCC unroll 16
  for (size_t i = 0; i < kTermCount; ++i) sums[i % sums.size()] += weights[i] * terms[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

struct Description {
  Features features;
  Terms terms;  // in milliseconds; the launch is always positive
  size_t type_class;
  Product product = {};
};

// The 1x1 convolution that computes it, which is how a model sees a GEMM.
Convolution AsConvolution(const Gemm& gemm);

// `problem` must be valid and resolved.
Description Describe(const Problem& problem, const Device& device);

// What a feature stands for where the operation is a declared one. `names` are Rules::declared_names().
std::string DeclaredFeatureName(size_t feature, std::span<const std::string> names, size_t size_count);

// A model file lists these, and is refused if they differ. So that older files stay readable, a feature never
// changes, and new ones go last, with a new format.
const std::array<std::string_view, kFeatureCount>& FeatureNames();
const std::array<std::string_view, kTermCount>& TermNames();

}  // namespace firstpick::models
