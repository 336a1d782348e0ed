// A mixed GEMM as launches: Hopper's kernel, or the passes around a product in one type. rules/native repeats their
// sizes.
#pragma once

#include <cstdint>

#include "backends/kernels/plan_builder.h"

namespace firstpick::kernels {

// The type that a problem's product is computed in.
int32_t PlainTypeOf(const fp_problem& problem);

class MixedGemm {
 public:
  MixedGemm(const fp_problem& problem, PlanBuilder& plan);

  // All of it on Hopper's kernel, which needs no last pass. If `swapped`, it computes the transpose.
  void AddOnHopper(const Core& core, bool swapped, Operands operands);

  // For any other kernel: adds the copies that come before the product, and returns what that reads and writes.
  Operands Prepare(const Operands& operands);

  // Into how many parts k must be cut for FP32 sums to be exact, if they must be.
  int64_t LeastSplits() const;

  // After a product that was written to y, or one that left its sums in the workspace.
  void FinishInPlace();
  void FinishSums(Address sums, int splits);

 private:
  Operands Widened(const Operands& operands);
  Address Widened(Address input, int32_t type, int64_t elements);
  void GatherFactors();

  const fp_problem& problem_;
  PlanBuilder& plan_;
  Finishing finishing_;
  Address factors_;
};

}  // namespace firstpick::kernels
