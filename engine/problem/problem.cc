#include "engine/problem/problem.h"

#include <algorithm>

#include "engine/base/checked.h"
#include "engine/base/status.h"

namespace firstpick {
namespace {

// Leaves room for sums of a few sizes, and for padding on both sides.
constexpr int64_t kLargestSize = int64_t{1} << 60;

absl::Status CheckRange(std::string_view what, int64_t value, int64_t least) {
  if (value < least) return BadInput("%s must be at least %d, not %d", what, least, value);
  if (value > kLargestSize) return BadInput("%s is too large: %d", what, value);
  return absl::OkStatus();
}

absl::Status CheckRange(std::string_view what, const Extent& extent, int64_t least) {
  const auto [low, high] = std::minmax({extent.d, extent.h, extent.w});
  if (low >= least && high <= kLargestSize) return absl::OkStatus();
  return CheckRange(what, low < least ? low : high, least);
}

absl::Status CheckBytes(std::string_view what, int64_t rows, int64_t columns, const Extent& extent, DataType type) {
  if (CheckedProduct({rows, columns, extent.d, extent.h, extent.w, SizeOf(type)})) return absl::OkStatus();
  return BadInput("%s is too large: its size in bytes overflows 64 bits", what);
}

// True of nearly every convolution, and much quicker than the checks that can name a fault.
bool IsPlainlyValid(const Convolution& p) {
  const auto below = [](int64_t size) { return static_cast<uint64_t>(size) - 1; };
  uint64_t bits = below(p.n) | below(p.c) | below(p.k) | below(p.groups);
  uint64_t depth_bits = static_cast<uint64_t>(p.pad.d);
  for (const Extent* const extent : {&p.in, &p.out, &p.filter, &p.stride, &p.dilation}) {
    bits |= below(extent->h) | below(extent->w);
    depth_bits |= below(extent->d);
  }
  bits |= static_cast<uint64_t>(p.pad.h | p.pad.w) | depth_bits;
  if (bits >= uint64_t{1} << 20 || (p.dims != 3 && (p.dims != 2 || depth_bits != 0))) return false;
  if (p.groups > 1 && (p.c % p.groups != 0 || p.k % p.groups != 0)) return false;
  const int64_t pixels = std::max({p.in.volume(), p.out.volume(), p.filter.volume()});
  return static_cast<double>(std::max(p.n, p.k) * std::max(p.c, p.k)) * static_cast<double>(pixels) < 0x1p58;
}

absl::Status ValidateConvolution(const Convolution& p) {
  FP_RETURN_IF_ERROR(CheckRange("the batch size", p.n, 1));
  FP_RETURN_IF_ERROR(CheckRange("the number of input channels", p.c, 1));
  FP_RETURN_IF_ERROR(CheckRange("the number of output channels", p.k, 1));
  FP_RETURN_IF_ERROR(CheckRange("the number of groups", p.groups, 1));
  FP_RETURN_IF_ERROR(CheckRange("the input size", p.in, 1));
  FP_RETURN_IF_ERROR(CheckRange("the filter size", p.filter, 1));
  FP_RETURN_IF_ERROR(CheckRange("the padding", p.pad, 0));
  FP_RETURN_IF_ERROR(CheckRange("the stride", p.stride, 1));
  FP_RETURN_IF_ERROR(CheckRange("the dilation", p.dilation, 1));
  FP_RETURN_IF_ERROR(CheckRange("the output size", p.out, 1));
  if (p.dims != 2 && p.dims != 3) return BadInput("a convolution has 2 or 3 dimensions, not %d", p.dims);
  if (p.dims == 2 && (std::max({p.in.d, p.out.d, p.filter.d, p.stride.d, p.dilation.d}) > 1 || p.pad.d != 0)) {
    return BadInput("a 2D convolution cannot have a depth");
  }
  if (p.groups > 1 && (p.c % p.groups != 0 || p.k % p.groups != 0)) {
    return BadInput("%d groups do not divide both %d and %d channels", p.groups, p.c, p.k);
  }
  FP_RETURN_IF_ERROR(CheckBytes("the input", p.n, p.c, p.in, p.x.type));
  FP_RETURN_IF_ERROR(CheckBytes("the output", p.n, p.k, p.out, p.y.type));
  return CheckBytes("the filter", p.k, p.c / p.groups, p.filter, p.w.type);
}

absl::Status ValidateGemm(const Gemm& p) {
  FP_RETURN_IF_ERROR(CheckRange("m", p.m, 1));
  FP_RETURN_IF_ERROR(CheckRange("n", p.n, 1));
  FP_RETURN_IF_ERROR(CheckRange("k", p.k, 1));
  FP_RETURN_IF_ERROR(CheckRange("the batch count", p.batch, 1));
  FP_RETURN_IF_ERROR(CheckBytes("matrix A", p.m, p.k, {.d = p.batch}, p.type));
  FP_RETURN_IF_ERROR(CheckBytes("matrix B", p.k, p.n, {.d = p.batch}, p.types().b));
  return CheckBytes("the product", p.m, p.n, {.d = p.batch}, p.types().c);
}

std::optional<int64_t> OutputSize(const Convolution& p, int64_t Extent::* axis) {
  const auto in_range = [](int64_t value, int64_t least) { return value >= least && value <= kLargestSize; };
  if (!in_range(p.in.*axis, 1) || !in_range(p.pad.*axis, 0) || p.stride.*axis < 1 || p.filter.*axis < 1) return {};
  const std::optional<int64_t> reach = CheckedProduct({p.dilation.*axis, p.filter.*axis - 1});
  if (!reach || !in_range(*reach, 0)) return {};
  return std::max<int64_t>(p.in.*axis + 2 * p.pad.*axis - *reach - 1, 0) / p.stride.*axis + 1;
}

double Real(int64_t value) { return static_cast<double>(value); }

// One multiplication, independent of the others in a hash, so that they overlap.
uint64_t Mix(int64_t a, int64_t b, uint64_t salt) {
  const __uint128_t product = static_cast<__uint128_t>(static_cast<uint64_t>(a) ^ (0x9E3779B97F4A7C15 * salt)) *
                              (static_cast<uint64_t>(b) ^ (0xD6E8FEB86659FD93 * salt));
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

// Only spreads a hash: unequal extents may fold to one number.
int64_t Fold(const Extent& e) {
  return static_cast<int64_t>((static_cast<uint64_t>(e.d) << 42) + (static_cast<uint64_t>(e.h) << 21) +
                              static_cast<uint64_t>(e.w));
}

// One byte for each field.
template <typename... Small>
int64_t Pack(Small... fields) {
  uint64_t bits = 0;
  ((bits = bits << 8 | static_cast<uint8_t>(fields)), ...);
  return static_cast<int64_t>(bits);
}

int64_t Fold(const Tensor& t) { return Pack(t.type, t.layout, t.cast ? static_cast<int>(*t.cast) + 1 : 0); }

// Whether a tensor of these sizes lies in memory the same way in both layouts: no two of its dimensions that are longer
// than 1 may change places.
bool LiesAlike(Layout one, Layout other, int64_t images, int64_t channels, int64_t pixels) {
  if (std::max(one, other) > Layout::kChwn) return one == other;
  const auto differ_in = [&](Layout layout) { return (one == layout) != (other == layout); };
  return !(differ_in(Layout::kNhwc) && channels > 1 && pixels > 1) &&
         !(differ_in(Layout::kChwn) && images > 1 && (channels > 1 || pixels > 1));
}

Convolution WithOneLayout(Convolution p) {
  if (p.x.layout == p.w.layout && p.x.layout == p.y.layout) return p;
  for (const Layout layout : {Layout::kNchw, Layout::kNhwc, Layout::kChwn}) {
    if (LiesAlike(p.x.layout, layout, p.n, p.c, p.in.volume()) &&
        LiesAlike(p.w.layout, layout, p.k, p.c / p.groups, p.filter.volume()) &&
        LiesAlike(p.y.layout, layout, p.n, p.k, p.out.volume())) {
      p.x.layout = p.w.layout = p.y.layout = layout;
      break;
    }
  }
  return p;
}

}  // namespace

absl::Status Validate(const Problem& problem) {
  if (const auto* gemm = std::get_if<Gemm>(&problem)) return ValidateGemm(*gemm);
  if (const auto* p = std::get_if<Convolution>(&problem)) {
    return IsPlainlyValid(*p) ? absl::OkStatus() : ValidateConvolution(*p);
  }
  const auto& declared = std::get<Declared>(problem);
  return declared.sizes.front() > 0 && declared.text.back() == 0 ? absl::OkStatus()
                                                                 : BadInput("the problem has no key");
}

std::optional<Extent> OutputExtent(const Convolution& convolution) {
  const std::optional<int64_t> d = OutputSize(convolution, &Extent::d);
  const std::optional<int64_t> h = OutputSize(convolution, &Extent::h);
  const std::optional<int64_t> w = OutputSize(convolution, &Extent::w);
  if (!d || !h || !w) return std::nullopt;
  return Extent{*d, *h, *w};
}

double Flops(const Problem& problem) {
  if (const auto* declared = std::get_if<Declared>(&problem)) return declared->flops;
  if (const auto* g = std::get_if<Gemm>(&problem)) return 2 * Real(g->batch * g->m * g->n) * Real(g->k);
  const auto& p = std::get<Convolution>(problem);
  return 2 * Real(p.n * p.k * p.out.volume()) * Real(p.c / p.groups * p.filter.volume());
}

double TensorBytes(const Problem& problem) {
  if (const auto* declared = std::get_if<Declared>(&problem)) return declared->bytes;
  if (const auto* g = std::get_if<Gemm>(&problem)) {
    const GemmTypes types = g->types();
    return Real(g->batch) * (Real(g->m * g->k * SizeOf(types.a)) + Real(g->k * g->n * SizeOf(types.b)) +
                             Real(g->m * g->n * SizeOf(types.c)));
  }
  const auto& p = std::get<Convolution>(problem);
  return Real(p.n * p.c * p.in.volume() * SizeOf(p.x.type)) + Real(p.n * p.k * p.out.volume() * SizeOf(p.y.type)) +
         Real(p.c / p.groups * p.k * p.filter.volume() * SizeOf(p.w.type));
}

DataType InputType(const Problem& problem) {
  if (const auto* declared = std::get_if<Declared>(&problem)) return declared->type;
  const auto* gemm = std::get_if<Gemm>(&problem);
  return gemm != nullptr ? gemm->type : std::get<Convolution>(problem).x.type;
}

uint64_t Hash(const Problem& problem) {
  if (const auto* declared = std::get_if<Declared>(&problem)) return std::hash<std::string_view>()(declared->key());
  if (const auto* g = std::get_if<Gemm>(&problem)) {
    const auto [a, b, c, accumulator] = g->types();
    return Mix(g->m, g->n, 1) + Mix(g->k, g->batch, 3) +
           Mix(Pack(a, b, c, accumulator, g->bias ? static_cast<int>(*g->bias) + 1 : 0),
               Pack(g->transpose_a, g->transpose_b, g->column_major, g->a_scale, g->b_scale, g->c_scale, g->tf32), 5);
  }
  const auto& p = std::get<Convolution>(problem);
  return Mix(p.n, p.c, 1) + Mix(p.k, p.groups, 3) + Mix(Fold(p.in), Fold(p.filter), 5) +
         Mix(Fold(p.pad), Fold(p.stride), 7) + Mix(Fold(p.dilation), Fold(p.out), 9) +
         Mix(Fold(p.x) << 24 | Fold(p.w), Fold(p.y) << 32 | Pack(p.direction, p.dims, p.tf32, p.bias), 11);
}

Problem Canonical(const Problem& problem) {
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) return RowMajor(*gemm);
  if (const auto* const p = std::get_if<Convolution>(&problem)) return WithOneLayout(*p);
  return problem;
}

}  // namespace firstpick
