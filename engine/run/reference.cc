#include "engine/run/reference.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "engine/run/element.h"

namespace firstpick {
namespace {

constexpr std::array<uint64_t, kOperandCount> kPeriods = {32749, 32771, 32779, 1021, 1031, 1033, 1};

// With the leading one.
constexpr int kTf32Bits = 11;
constexpr int kBf16Bits = 8;

bool IsInteger(DataType type) { return type == DataType::kInt8 || type == DataType::kInt32; }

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
  std::mt19937_64 random(seed);
  for (size_t i = 0; i < patterns_.size(); ++i) {
    const auto operand = static_cast<Operand>(i);
    if (operand == output_) continue;
    patterns_[i].resize(std::min(kPeriods[i], static_cast<uint64_t>(Elements(operand))));
    // Evenly spaced in [-1, 1) times the amplitude, and each exact in its type. Scales are in [0.5, 1].
    const DataType type = TypeOf(operand);
    const int bits = SizeOf(type) == 1 ? 20 : SignificantBits(type);
    const double step = std::ldexp(1, -bits), amplitude = Amplitude(operand);
    for (float& element : patterns_[i]) {
      double value = amplitude * (static_cast<double>(random() >> (63 - bits)) * step - 1);
      if (operand > Operand::kBias) value = 0.75 + value / 4;
      if (IsInteger(type)) value = std::floor(value);
      element = static_cast<float>(type >= DataType::kFp8 ? TruncateToEightBits(type, value) : value);
    }
  }
}

// INT8 takes its whole range unless the result has no room for that. A bias is as large as a product, to be noticed.
double Reference::Amplitude(Operand input) const {
  if (input == Operand::kBias) return Amplitude(Operand::kX) * Amplitude(Operand::kW);
  if (TypeOf(input) != DataType::kInt8) return 1;
  return TypeOf(output_) == DataType::kFp16 || SizeOf(TypeOf(output_)) == 1 ? 4 : 128;
}

int64_t Reference::Elements(Operand operand) const {
  using Counts = std::array<int64_t, kOperandCount>;
  const auto i = static_cast<size_t>(operand);
  if (const auto* const p = std::get_if<Gemm>(&problem_)) {
    return Counts{p->batch * p->m * p->k,
                  p->batch * p->k * p->n,
                  p->batch * p->m * p->n,
                  p->bias ? RowMajor(*p).n : 0,
                  CountScales(p->a_scale, p->m),
                  CountScales(p->b_scale, p->n),
                  p->c_scale}[i];
  }
  const auto& p = std::get<Convolution>(problem_);
  return Counts{p.n * p.c * p.in.volume(), p.c / p.groups * p.k * p.filter.volume(), p.n * p.k * p.out.volume()}[i];
}

DataType Reference::TypeOf(Operand operand) const {
  if (operand > Operand::kBias) return DataType::kFp32;
  const auto* const p = std::get_if<Gemm>(&problem_);
  if (p == nullptr) return InputType(problem_);
  return std::array{p->type, p->types().b, p->types().c, p->bias.value_or(p->type)}[static_cast<size_t>(operand)];
}

std::string Reference::Pattern(Operand input) const {
  const DataType type = TypeOf(input);
  const auto size = static_cast<size_t>(SizeOf(type));
  const std::vector<float>& values = patterns_[static_cast<size_t>(input)];
  std::string bytes(values.size() * size, '\0');
  for (size_t i = 0; i < values.size(); ++i) EncodeElement(type, values[i], &bytes[i * size]);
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
  if (p.a_scale != Scale::kNone) sum *= Input<Operand::kXScale>(p.a_scale == Scale::kVector ? row : 0);
  if (p.b_scale != Scale::kNone) sum *= Input<Operand::kWScale>(p.b_scale == Scale::kVector ? column : 0);
  if (p.bias) sum += Input<Operand::kBias>(p.column_major ? row : column);
  if (p.c_scale) sum *= Input<Operand::kYScale>(0);
  const DataType type = p.types().c;
  if (type == DataType::kInt8) return std::clamp(sum, -128.0, 127.0);
  if (type < DataType::kFp8) return sum;
  const double largest = TruncateToEightBits(type, HUGE_VAL);
  return std::clamp(sum, -largest, largest);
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
  const DataType type = TypeOf(output_);
  if (type == DataType::kInt32) return 0;
  // A result of 8 bits is rounded once, from FP32, but a matrix unit's sums of FP8 are little better than FP16.
  const bool rough_sums = std::min(TypeOf(Operand::kX), TypeOf(Operand::kW)) >= DataType::kFp8;
  const int own_bits = SignificantBits(SizeOf(type) > 1 ? type : rough_sums ? DataType::kFp16 : DataType::kFp32);
  double last_rounding = type == DataType::kInt8 ? 0.5 : 0;
  if (type >= DataType::kFp8) last_rounding = std::ldexp(std::abs(expected), -SignificantBits(type)) + 0x1p-10;
  // Inputs that are narrowed may be truncated, which loses one bit more.
  const int operand_bits = tf32 ? kTf32Bits : rounding.operand_bits;
  const double roundoff = std::ldexp(1, operand_bits > 0 ? 1 - std::max(operand_bits, kBf16Bits) : -own_bits);
  const auto terms = static_cast<double>(terms_);
  const double typical_sum = std::sqrt(terms) / 3 * Amplitude(Operand::kX) * Amplitude(Operand::kW);
  // A solver may keep partial results in the problem's type, and a transform magnifies their errors.
  const bool transforms = algorithm == Algorithm::kWinograd || algorithm == Algorithm::kFft;
  const double intermediates = (transforms ? 32 : 4) * roundoff;
  // Sums are in FP32. Rounding errors grow as the root of their length; those of matrix units, which truncate, in step
  // with it.
  const double accumulation = 0x1p-24 * ((transforms ? 256 : 8) * std::sqrt(terms) + std::min(terms, 0x1p19));
  // Each rounding of a running sum moves it by a share of its size, and the moves add up as a random walk.
  const double walk = std::min(std::ldexp(std::sqrt(rounding.rounded_sums), -own_bits), kLongestWalk);
  return (2 * roundoff + 1.5 * walk) * std::abs(expected) + (intermediates + accumulation + 2.5 * walk) * typical_sum +
         last_rounding;
}

}  // namespace firstpick
