// Reads a program's descriptors, and says which problem they describe.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "backends/hip/miopen/descriptors.h"
#include "engine/problem/solution.h"

namespace firstpick::exec {

using namespace miopen;  // NOLINT(google-build-using-namespace): this is the adapter of that binding

// MIOpen's numbers for algorithms, which are the same in every pass.
constexpr int NumberOf(Algorithm algorithm) {
  return algorithm == Algorithm::kImplicitGemm ? 5 : static_cast<int>(algorithm);
}
std::optional<Algorithm> AlgorithmOf(int number);

// Asks the library, and sets Api::has_math_type.
void DetectMathType(Api& api);

// These fail for a null descriptor, and for more than three dimensions.
bool Read(const Api& api, Object tensor, TensorShape& shape);
bool Read(const Api& api, Object convolution, Geometry& geometry);
bool Read(const Api& api, const Call& call, Shape& shape);
int FindModeOf(const Api& api, Object convolution);

// The error names the kind of thing that firstpick does not know, and none of its sizes.
absl::StatusOr<Problem> ProblemOf(const Shape& shape, bool device_has_tf32);

}  // namespace firstpick::exec
