// Fits a Product to Hopper's kernel: the program's parameters, the tensor maps and the clusters.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/kernels/plan.h"
#include "backends/kernels/product.h"

namespace firstpick::kernels {

// What a mixed GEMM adds to its Product, which counts inputs of 8 bits in pairs.
struct Mixing {
  int32_t a_type, b_type;
  Finishing finishing;
};

// Completes a launch that has its program's name, its kernel and its addresses. It changes no workspace.
void ScheduleOnHopper(Product product, TileSize tile, const std::optional<Mixing>& mixing, Launch& launch);

}  // namespace firstpick::kernels
