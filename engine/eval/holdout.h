// Splits problems by layer. Batches, types, layouts and directions of a layer are near-duplicates, so a split by
// record would leak.
#pragma once

#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"

namespace firstpick {

// Equal for problems of one layer, in every process and release. A convolution's layer is its channels, groups and the
// height and width of its input and filter; a GEMM's is m, n and k.
uint64_t LayerHash(const Problem& problem);

// One of `parts` equal parts of the layers.
struct Holdout {
  bool Contains(const Problem& problem) const { return LayerHash(problem) % parts == part - 1; }

  uint64_t part = 1;  // from 1
  uint64_t parts = 1;
};

// "2/5"
absl::StatusOr<Holdout> ParseHoldout(std::string_view text);

}  // namespace firstpick
