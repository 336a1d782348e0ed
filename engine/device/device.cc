#include "engine/device/device.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace firstpick {
namespace {

constexpr double kLaunchMs = 0.005;
// Repeated runs are served from caches several times faster than memory.
constexpr double kMostCacheGain = 8;
constexpr double kLargestCacheBytes = 256 << 20;  // MI300X's
// Winograd F(6,3) saves a factor of 5.06 in 2D, and a 5x5 filter through FFT somewhat more.
constexpr double kMostArithmeticSaved = 8;

// The share of the filter's taps that can meet real input: a kernel may skip the ones that lie in the padding.
double ShareOfTapsInside(const Convolution& p) {
  const Extent inside = {std::min(p.filter.d, p.in.d), std::min(p.filter.h, p.in.h), std::min(p.filter.w, p.in.w)};
  return static_cast<double>(inside.volume()) / static_cast<double>(p.filter.volume());
}

// A stride can pass over most of the input.
double StrideVolume(const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return 1;
  return static_cast<double>(p->stride.d) * static_cast<double>(p->stride.h) * static_cast<double>(p->stride.w);
}

double BoundMs(const Problem& problem, const Device& device, double arithmetic_saved, double bytes) {
  return 1000 * std::max(NeededFlops(problem) / arithmetic_saved / device.MatrixFlops(problem),
                         bytes / StrideVolume(problem) / device.bandwidth);
}

double RateOf(const Problem& problem, const RatePerType& rates) {
  const auto rate = [&](DataType type) { return rates[static_cast<size_t>(type)]; };
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) {
    return std::max(std::min(rate(gemm->type), rate(gemm->types().b)), rate(PlainForm(*gemm).type));
  }
  const DataType type = InputType(problem);
  return type >= DataType::kFp8 ? std::max(rate(DataType::kFp8), rate(DataType::kFp8Fnuz)) : rate(type);
}

}  // namespace

std::string Device::Name() const { return absl::StrFormat("%s:%d%s", architecture, units, xnack ? ":xnack+" : ""); }

double Device::VectorFlops(const Problem& problem) const { return RateOf(problem, vector_flops); }

double Device::MatrixFlops(const Problem& problem) const {
  const double rate = RateOf(problem, matrix_flops);
  const auto* const p = std::get_if<Convolution>(&problem);
  const auto* const gemm = std::get_if<Gemm>(&problem);
  return (p != nullptr && p->tf32) || (gemm != nullptr && gemm->tf32) ? std::max(rate, tf32_flops) : rate;
}

double RooflineMs(const Problem& problem, const Device& device) {
  return 1000 * std::max(Flops(problem) / device.MatrixFlops(problem), TensorBytes(problem) / device.bandwidth) +
         kLaunchMs;
}

double NeededFlops(const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  return Flops(problem) * (p != nullptr ? ShareOfTapsInside(*p) : 1);
}

double NeededBytes(const Problem& problem) { return TensorBytes(problem) / StrideVolume(problem); }

double LeastPossibleMs(const Problem& problem, const Device& device, bool reduces_arithmetic) {
  return BoundMs(problem, device, reduces_arithmetic ? kMostArithmeticSaved : 1, TensorBytes(problem) / kMostCacheGain);
}

double LeastEstimateMs(const Problem& problem, const Device& device, bool reduces_arithmetic) {
  const auto* const p = reduces_arithmetic ? std::get_if<Convolution>(&problem) : nullptr;
  const double saved = p != nullptr ? std::min(static_cast<double>(p->filter.volume()), kMostArithmeticSaved) : 1;
  const double bytes = TensorBytes(problem);
  return BoundMs(problem, device, saved, std::max(bytes / kMostCacheGain, bytes - kLargestCacheBytes));
}

}  // namespace firstpick
