#include "backends/kernels/mixed_gemm.h"

#include <utility>

#include "backends/abi/plugin.h"

namespace firstpick::kernels {
namespace {

constexpr Address kY = {Buffer::kY};
// So many products of INT8 sum to at most 2^24.
constexpr int64_t kLongestExactSum = 1024;

bool HasScales(const fp_problem& p) { return p.x_scales + p.w_scales + p.y_scales > 0; }

// Its 8-bit instructions take rows along k. Sums of INT8 must fit 32 bits, and those of FP8 are too rough for FP32.
bool HopperReadsBytes(const fp_problem& p) {
  const auto is_fp8 = [](int32_t type) { return type == FP_FP8 || type == FP_BF8; };
  const bool integers = p.type == FP_INT8 && p.w_type == FP_INT8 && p.gemm_k < 1 << 17;
  const bool floats = is_fp8(p.type) && is_fp8(p.w_type) && p.y_type != FP_FP32;
  return (integers || floats) && p.transpose_a == 0 && p.transpose_b != 0 && p.gemm_k % 16 == 0;
}

}  // namespace

int32_t PlainTypeOf(const fp_problem& problem) {
  if (problem.operation != FP_MIXED_GEMM) return problem.type;
  const int32_t x = problem.type, w = problem.w_type;
  if (x > FP_BF16) return w > FP_BF16 ? FP_BF16 : w;
  return w > FP_BF16 || w == x ? x : FP_FP32;
}

MixedGemm::MixedGemm(const fp_problem& problem, PlanBuilder& plan)
    : problem_(problem),
      plan_(plan),
      finishing_{.count = problem.gemm_batch * problem.gemm_m * problem.gemm_n,
                 .rows = problem.gemm_m,
                 .columns = problem.gemm_n,
                 .a_scales = problem.x_scales,
                 .b_scales = problem.w_scales,
                 .c_scales = problem.y_scales,
                 .splits = 1,
                 .sum_type = problem.y_type,
                 .has_bias = problem.has_bias,
                 .bias_type = problem.bias_type,
                 .type = problem.y_type},
      factors_{problem.has_bias != 0 ? Buffer::kBias : Buffer::kY} {}

Operands MixedGemm::Prepare(const Operands& operands) {
  const Operands widened = Widened(operands);
  if (HasScales(problem_)) GatherFactors();
  return widened;
}

void MixedGemm::AddOnHopper(const Core& core, bool swapped, Operands operands) {
  const fp_problem& p = problem_;
  const bool bytes = HopperReadsBytes(p);
  if (p.y_type >= FP_FP8_FNUZ || (p.y_type == FP_INT32 && !bytes)) {
    throw plugin::Failure(FP_REFUSED, "this kernel does not write that type");
  }
  if (!bytes) operands = Widened(operands);
  int32_t a_type = bytes ? p.type : PlainTypeOf(p), b_type = bytes ? p.w_type : PlainTypeOf(p);
  MatrixShape shape = ShapeOf(p);
  if (bytes) shape.k /= 2;
  if (swapped) shape = Transposed(shape), std::swap(a_type, b_type), std::swap(operands.a, operands.b);
  plan_.AddProduct(core, p.y_type == FP_FP16 ? FP_FP16 : FP_BF16, ProductOf(shape), operands,
                   Mixing{a_type, b_type, finishing_});
}

int64_t MixedGemm::LeastSplits() const {
  return problem_.y_type == FP_INT32 ? CeilDiv(problem_.gemm_k, kLongestExactSum) : 1;
}

void MixedGemm::FinishInPlace() {
  if (problem_.y_type != PlainTypeOf(problem_) || (HasScales(problem_) && problem_.y_type == FP_FP16)) {
    throw plugin::Failure(FP_REFUSED, "this GEMM needs a kernel that keeps its sums in FP32");
  }
  if (HasScales(problem_) || problem_.has_bias != 0) plan_.AddFinishing(finishing_, {kY, factors_, kY});
}

void MixedGemm::FinishSums(Address sums, int splits) {
  finishing_.splits = splits;
  finishing_.sum_type = FP_FP32;
  plan_.AddFinishing(finishing_, {sums, factors_, kY});
}

Operands MixedGemm::Widened(const Operands& operands) {
  const fp_problem& p = problem_;
  return {Widened(operands.a, p.type, p.gemm_batch * p.gemm_m * p.gemm_k),
          Widened(operands.b, p.w_type, p.gemm_batch * p.gemm_k * p.gemm_n), operands.c};
}

Address MixedGemm::Widened(Address input, int32_t type, int64_t elements) {
  if (type == PlainTypeOf(problem_)) return input;
  const Address copy = plan_.Reserve(elements * plan_.element_bytes());
  plan_.AddConversion({elements, type, PlainTypeOf(problem_)}, input, copy);
  return copy;
}

// A kernel has two inputs, so the scales and the bias are put into one.
void MixedGemm::GatherFactors() {
  const fp_problem& p = problem_;
  const int64_t biases = p.has_bias != 0 ? p.gemm_n : 0;
  Address next = factors_ = plan_.Reserve(4 * (p.x_scales + p.w_scales + p.y_scales + biases));
  const auto gather = [&](Buffer from, int32_t type, int64_t count) {
    if (count > 0) plan_.AddConversion({count, type, FP_FP32}, {from}, next);
    next.offset += 4 * count;
  };
  gather(Buffer::kXScale, FP_FP32, p.x_scales);
  gather(Buffer::kWScale, FP_FP32, p.w_scales);
  gather(Buffer::kYScale, FP_FP32, p.y_scales);
  gather(Buffer::kBias, p.bias_type, biases);
  finishing_.bias_type = FP_FP32;
}

}  // namespace firstpick::kernels
