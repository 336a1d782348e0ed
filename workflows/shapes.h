// The kinds of shape by which scores and workloads are broken down.
#pragma once

#include <array>
#include <string_view>

#include "engine/problem/problem.h"

namespace firstpick::workflows {

inline constexpr auto kShapes =
    std::to_array<std::string_view>({"1x1", "3x3", "other filter", "grouped", "3D", "GEMM", "declared"});

inline std::string_view ShapeOf(const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return OperationOf(problem) == Operation::kGemm ? "GEMM" : "declared";
  if (p->dims == 3) return "3D";
  if (p->groups > 1) return "grouped";
  if (p->filter == Extent{1, 1, 1}) return "1x1";
  return p->filter == Extent{1, 3, 3} ? "3x3" : "other filter";
}

}  // namespace firstpick::workflows
