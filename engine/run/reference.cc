#include "engine/run/reference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace firstpick {
namespace {

constexpr std::array<uint64_t, 3> kPeriods = {32749, 32771, 32779};

// With the leading one.
constexpr int kTf32Bits = 11;
constexpr int kBf16Bits = 8;
int SignificantBits(DataType type) { return type == DataType::kFp32 ? 24 : type == DataType::kFp16 ? 11 : kBf16Bits; }

// Whatever a backend says of its rounding, a result that is unrelated to the true one must fail.
constexpr double kLongestWalk = 0.25;

// An element of x or y is (image, channel, place); one of w is (output channel, input channel of the group, tap).
struct Element {
  int64_t outer = 0;
  int64_t channel = 0;
  Extent at;
};

class View {
 public:
  View(Layout layout, int64_t channels, const Extent& extent)
      : channels_(channels),
        extent_(extent),
        channel_step_(layout == Layout::kNhwc ? 1 : extent.volume()),
        place_step_(layout == Layout::kNhwc ? channels : 1) {}

  bool Holds(const Extent& at) const {
    return at.d >= 0 && at.d < extent_.d && at.h >= 0 && at.h < extent_.h && at.w >= 0 && at.w < extent_.w;
  }
  int64_t IndexOf(int64_t outer, int64_t channel, const Extent& at) const {
    return outer * channels_ * extent_.volume() + channel * channel_step_ +
           ((at.d * extent_.h + at.h) * extent_.w + at.w) * place_step_;
  }
  Element ElementAt(int64_t index) const {
    const int64_t place = index / place_step_ % extent_.volume();
    return {index / (channels_ * extent_.volume()),
            index / channel_step_ % channels_,
            {place / (extent_.h * extent_.w), place / extent_.w % extent_.h, place % extent_.w}};
  }

 private:
  int64_t channels_;
  Extent extent_;
  int64_t channel_step_;
  int64_t place_step_;
};

struct Views {
  explicit Views(const Convolution& p)
      : x(p.x.layout, p.c, p.in),
        w(p.w.layout, p.c / p.groups, p.filter),
        y(p.y.layout, p.k, p.out),
        group_c(p.c / p.groups),
        group_k(p.k / p.groups) {}

  View x, w, y;
  int64_t group_c, group_k;
};

template <typename Visit>
void ForEachPlace(const Extent& extent, const Visit& visit) {
  for (int64_t d = 0; d < extent.d; ++d) {
    for (int64_t h = 0; h < extent.h; ++h) {
      for (int64_t w = 0; w < extent.w; ++w) visit(Extent{d, h, w});
    }
  }
}

// The place in x that a tap of the filter reads for a place in y.
Extent PlaceInX(const Convolution& p, const Extent& out, const Extent& tap) {
  return {out.d * p.stride.d - p.pad.d + tap.d * p.dilation.d, out.h * p.stride.h - p.pad.h + tap.h * p.dilation.h,
          out.w * p.stride.w - p.pad.w + tap.w * p.dilation.w};
}

}  // namespace

Reference::Reference(const Problem& problem, uint64_t seed) : problem_(problem) {
  if (const auto* const p = std::get_if<Convolution>(&problem)) {
    const auto direction = static_cast<size_t>(p->direction);
    output_ = std::array{Operand::kY, Operand::kX, Operand::kW}[direction];
    terms_ = std::array{p->c / p->groups * p->filter.volume(), p->k / p->groups * p->filter.volume(),
                        p->n * p->out.volume()}[direction];
  } else {
    terms_ = std::get<Gemm>(problem).k;
  }
  // Evenly spaced in [-1, 1), and each exact in the problem's type.
  const int bits = SignificantBits(InputType(problem));
  const double step = std::ldexp(1, -bits);
  std::mt19937_64 random(seed);
  for (size_t i = 0; i < patterns_.size(); ++i) {
    const auto operand = static_cast<Operand>(i);
    if (operand == output_) continue;
    patterns_[i].resize(std::min(kPeriods[i], static_cast<uint64_t>(Elements(operand))));
    for (float& value : patterns_[i])
      value = static_cast<float>(static_cast<double>(random() >> (63 - bits)) * step - 1);
  }
}

int64_t Reference::Elements(Operand operand) const {
  const auto i = static_cast<size_t>(operand);
  if (const auto* const p = std::get_if<Gemm>(&problem_)) {
    return p->batch * std::array{p->m * p->k, p->k * p->n, p->m * p->n}[i];
  }
  const auto& p = std::get<Convolution>(problem_);
  return std::array{p.n * p.c * p.in.volume(), p.c / p.groups * p.k * p.filter.volume(), p.n * p.k * p.out.volume()}[i];
}

std::string Reference::Pattern(Operand input) const {
  const DataType type = InputType(problem_);
  const auto size = static_cast<size_t>(SizeOf(type));
  const std::vector<float>& values = patterns_[static_cast<size_t>(input)];
  std::string bytes(values.size() * size, '\0');
  for (size_t i = 0; i < values.size(); ++i) {
    auto bits = std::bit_cast<uint32_t>(values[i]);
    if (type == DataType::kBf16) bits >>= 16;
    if (type == DataType::kFp16) bits = std::bit_cast<uint16_t>(static_cast<_Float16>(values[i]));
    std::memcpy(&bytes[i * size], &bits, size);
  }
  return bytes;
}

template <Operand kInput>
double Reference::Input(int64_t index) const {
  constexpr auto kWhich = static_cast<size_t>(kInput);
  return patterns_[kWhich][static_cast<uint64_t>(index) % kPeriods[kWhich]];
}

double Reference::Output(int64_t index) const {
  if (const auto* const gemm = std::get_if<Gemm>(&problem_)) return GemmOutput(*gemm, index);
  const auto& p = std::get<Convolution>(problem_);
  if (p.direction == Direction::kForward) return ForwardOutput(p, index);
  return p.direction == Direction::kBackwardData ? BackwardDataOutput(p, index) : BackwardWeightsOutput(p, index);
}

double Reference::GemmOutput(const Gemm& p, int64_t index) const {
  const int64_t batch = index / (p.m * p.n);
  const int64_t row = p.column_major ? index % p.m : index / p.n % p.m;
  const int64_t column = p.column_major ? index / p.m % p.n : index % p.n;
  double sum = 0;
  for (int64_t i = 0; i < p.k; ++i) {
    const int64_t a = p.transpose_a != p.column_major ? i * p.m + row : row * p.k + i;
    const int64_t b = p.transpose_b != p.column_major ? column * p.k + i : i * p.n + column;
    sum += Input<Operand::kX>(batch * p.m * p.k + a) * Input<Operand::kW>(batch * p.k * p.n + b);
  }
  return sum;
}

double Reference::ForwardOutput(const Convolution& p, int64_t index) const {
  const Views v(p);
  const Element y = v.y.ElementAt(index);
  const int64_t first_c = y.channel / v.group_k * v.group_c;
  double sum = 0;
  ForEachPlace(p.filter, [&](const Extent& tap) {
    const Extent in = PlaceInX(p, y.at, tap);
    if (!v.x.Holds(in)) return;
    for (int64_t c = 0; c < v.group_c; ++c) {
      sum += Input<Operand::kX>(v.x.IndexOf(y.outer, first_c + c, in)) *
             Input<Operand::kW>(v.w.IndexOf(y.channel, c, tap));
    }
  });
  return sum;
}

double Reference::BackwardDataOutput(const Convolution& p, int64_t index) const {
  const Views v(p);
  const Element x = v.x.ElementAt(index);
  const int64_t first_k = x.channel / v.group_c * v.group_k;
  const int64_t c = x.channel % v.group_c;
  double sum = 0;
  ForEachPlace(p.filter, [&](const Extent& tap) {
    const Extent origin = PlaceInX(p, {0, 0, 0}, tap);
    const Extent out = {(x.at.d - origin.d) / p.stride.d, (x.at.h - origin.h) / p.stride.h,
                        (x.at.w - origin.w) / p.stride.w};
    if (!v.y.Holds(out) || PlaceInX(p, out, tap) != x.at) return;
    for (int64_t k = first_k; k < first_k + v.group_k; ++k) {
      sum += Input<Operand::kY>(v.y.IndexOf(x.outer, k, out)) * Input<Operand::kW>(v.w.IndexOf(k, c, tap));
    }
  });
  return sum;
}

double Reference::BackwardWeightsOutput(const Convolution& p, int64_t index) const {
  const Views v(p);
  const Element w = v.w.ElementAt(index);
  const int64_t c = w.outer / v.group_k * v.group_c + w.channel;
  double sum = 0;
  for (int64_t n = 0; n < p.n; ++n) {
    ForEachPlace(p.out, [&](const Extent& out) {
      const Extent in = PlaceInX(p, out, w.at);
      if (!v.x.Holds(in)) return;
      sum += Input<Operand::kX>(v.x.IndexOf(n, c, in)) * Input<Operand::kY>(v.y.IndexOf(n, w.outer, out));
    });
  }
  return sum;
}

double Reference::Tolerance(double expected, Algorithm algorithm, const Rounding& rounding) const {
  const auto* const convolution = std::get_if<Convolution>(&problem_);
  const bool tf32 = convolution != nullptr && convolution->tf32;
  const int own_bits = SignificantBits(InputType(problem_));
  // Inputs that are narrowed may be truncated, which loses one bit more.
  const int operand_bits = tf32 ? kTf32Bits : rounding.operand_bits;
  const double roundoff = std::ldexp(1, operand_bits > 0 ? 1 - std::max(operand_bits, kBf16Bits) : -own_bits);
  const auto terms = static_cast<double>(terms_);
  const double typical_sum = std::sqrt(terms) / 3;
  // A solver may keep partial results in the problem's type, and a transform magnifies their errors.
  const bool transforms = algorithm == Algorithm::kWinograd || algorithm == Algorithm::kFft;
  const double intermediates = (transforms ? 32 : 4) * roundoff;
  // Sums are in FP32. Rounding errors grow as the root of their length; those of matrix units, which truncate, in step
  // with it.
  const double accumulation = 0x1p-24 * ((transforms ? 256 : 8) * std::sqrt(terms) + std::min(terms, 0x1p19));
  // Each rounding of a running sum moves it by a share of its size, and the moves add up as a random walk.
  const double walk = std::min(std::ldexp(std::sqrt(rounding.rounded_sums), -own_bits), kLongestWalk);
  return (2 * roundoff + 1.5 * walk) * std::abs(expected) + (intermediates + accumulation + 2.5 * walk) * typical_sum;
}

float DecodeElement(DataType type, const char* bytes) {
  uint32_t bits = 0;
  std::memcpy(&bits, bytes, static_cast<size_t>(SizeOf(type)));
  if (type == DataType::kFp16) return static_cast<float>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits)));
  return std::bit_cast<float>(type == DataType::kBf16 ? bits << 16 : bits);
}

}  // namespace firstpick
