#include "models/serve/features.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace firstpick::models {
namespace {

constexpr double kLaunchMs = 0.005;

// log2 by the exponent and a straight line through the mantissa: exact at powers of two, monotonic, and the same on
// every machine.
double RoughLog2(double value) {
  return static_cast<double>(std::bit_cast<int64_t>(value) - std::bit_cast<int64_t>(1.0)) * 0x1p-52;
}

uint8_t Byte(double value) { return static_cast<uint8_t>(std::clamp(value, 0.0, 255.0)); }
uint8_t Byte(int64_t value) { return static_cast<uint8_t>(std::min<int64_t>(value, 255)); }

// `steps` to the octave, counted from 2^`from`.
uint8_t Log(double value, double steps, double from = 0) { return Byte((RoughLog2(value) - from) * steps); }

double Real(int64_t value) { return static_cast<double>(value); }

// std::ceil is a call unless the whole build assumes SSE4.
double Tiles(double size, double tile) {
  const double exact = size / tile;
  if (exact >= 0x1p52) return exact;
  const double whole = Real(static_cast<int64_t>(exact));
  return whole < exact ? whole + 1 : whole;
}

// The share of the tiles over `size` that holds data.
uint8_t Fill(double size, double tile) { return Byte(255 * size / (Tiles(size, tile) * tile)); }

int TwosIn(int64_t value) { return std::countr_zero(static_cast<uint64_t>(value)); }
uint8_t Twos(int count) { return static_cast<uint8_t>(std::min(count, 10)); }

// The three sizes of the implicit GEMM: rows, columns and the reduction.
template <typename Number>
struct GemmView {
  Number m, n, k;
};

template <typename Number, typename Combine>
GemmView<Number> ViewAsGemm(Direction direction, Number c, Number k, Number x_points, Number y_points, Number taps,
                            Combine times) {
  if (direction == Direction::kForward) return {k, y_points, times(c, taps)};
  if (direction == Direction::kBackwardData) return {c, x_points, times(k, taps)};
  return {k, times(c, taps), y_points};
}

// The quantities that features and terms are made of. Channels are per group; times are milliseconds.
struct Shape {
  Shape(const Convolution& convolution, const Problem& problem, const Device& device)
      : p(convolution),
        units(Real(device.units)),
        flops(Flops(problem)),
        matrix_ms(1000 / device.MatrixFlops(problem)),
        vector_ms(1000 / device.vector_flops[static_cast<size_t>(DataType::kFp32)]),
        byte_ms(1000 / device.bandwidth) {}

  double TilesOf(double rows, double columns) const { return Tiles(gemm.m, rows) * Tiles(gemm.n, columns) * groups; }
  double PaddedMs(double tile) const {
    return 2 * TilesOf(tile, tile) * tile * tile * Tiles(gemm.k, 16) * 16 * matrix_ms;
  }
  // For a reduction of this length in a single 64x64 tile, on one unit.
  double SerialMs(double length) const { return 2 * 64 * 64 * length * units * matrix_ms; }

  const Convolution& p;
  double units, flops, matrix_ms, vector_ms, byte_ms;

  bool forward = p.direction == Direction::kForward;
  bool weights = p.direction == Direction::kBackwardWeights;
  int64_t whole_c = p.c / p.groups;
  int64_t whole_k = p.k / p.groups;
  double n = Real(p.n), c = Real(whole_c), k = Real(whole_k), groups = Real(p.groups);
  double in_pixels = Real(p.in.volume()), out_pixels = Real(p.out.volume()), taps = Real(p.filter.volume());
  double stride_volume = Real(p.stride.d) * Real(p.stride.h) * Real(p.stride.w);
  double x_bytes = n * Real(p.c * SizeOf(p.x.type)) * in_pixels;
  double y_bytes = n * Real(p.k * SizeOf(p.y.type)) * out_pixels;
  double w_bytes = c * Real(p.k * SizeOf(p.w.type)) * taps;
  double bytes = x_bytes + y_bytes + w_bytes;
  double im2col_bytes = Real(p.c * SizeOf(p.x.type)) * taps * out_pixels;
  double roofline_ms = std::max(flops * matrix_ms, bytes* byte_ms) + kLaunchMs;

  GemmView<double> gemm = ViewAsGemm(p.direction, c, k, n* in_pixels, n* out_pixels, taps, std::multiplies());
  GemmView<int> twos = ViewAsGemm(p.direction, TwosIn(whole_c), TwosIn(whole_k), TwosIn(p.n* p.in.volume()),
                                  TwosIn(p.n* p.out.volume()), TwosIn(p.filter.volume()), std::plus());
  double tiles_64 = TilesOf(64, 64);
  const Extent& result = forward ? p.out : weights ? p.filter : p.in;
  // Winograd kernels give each workgroup 32 channels of 32 tiles of 2x2 results.
  double winograd_tiles = (weights ? c : n) * Real(((result.h + 1) / 2) * ((result.w + 1) / 2));
  double winograd_groups = Tiles(gemm.m, 32) * Tiles(winograd_tiles, 32) * groups;
  // A batched GEMM tiles each image apart.
  double image_tiles = n * groups * Tiles(gemm.m, 128) * Tiles(Real(result.volume()), 128);
};

uint8_t LayoutCode(const Convolution& p, const Problem& problem) {
  if (const auto* const g = std::get_if<Gemm>(&problem)) {
    return static_cast<uint8_t>((g->transpose_a ? 1 : 0) + (g->transpose_b ? 2 : 0) + (g->column_major ? 4 : 0));
  }
  return static_cast<uint8_t>(p.x.layout);
}

Product ProductOf(const Shape& s, const Problem& problem) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  const double batch = OperationOf(problem) == Operation::kGemm ? s.n : 1;
  return {narrow(s.gemm.m),
          narrow(s.gemm.n / batch),
          narrow(s.gemm.k),
          narrow(s.groups * batch),
          narrow(s.units),
          narrow(s.matrix_ms),
          narrow(s.byte_ms * Real(SizeOf(s.p.x.type)))};
}

// One list gives the names and the values, so that they cannot disagree.
#define FP_FEATURES(ROW)                                                                               \
  ROW("batch", Log(s.n, 16))                                                                           \
  ROW("c_per_group", Log(s.c, 20))                                                                     \
  ROW("k_per_group", Log(s.k, 20))                                                                     \
  ROW("groups", Log(s.groups, 16))                                                                     \
  ROW("in_h", Log(Real(p.in.h), 20))                                                                   \
  ROW("in_w", Log(Real(p.in.w), 16))                                                                   \
  ROW("out_w", Log(Real(p.out.w), 16))                                                                 \
  ROW("out_d", Log(Real(p.out.d), 16))                                                                 \
  ROW("in_pixels", Log(s.in_pixels, 8))                                                                \
  ROW("out_pixels", Log(s.out_pixels, 8))                                                              \
  ROW("fil_h", Byte(p.filter.h))                                                                       \
  ROW("fil_w", Byte(p.filter.w))                                                                       \
  ROW("fil_d", Byte(p.filter.d))                                                                       \
  ROW("filter_taps", Log(s.taps, 16))                                                                  \
  ROW("pad_h", Byte(p.pad.h))                                                                          \
  ROW("pad_w", Byte(p.pad.w))                                                                          \
  ROW("pad_d", Byte(p.pad.d))                                                                          \
  ROW("stride", Byte(std::max({p.stride.d, p.stride.h, p.stride.w})))                                  \
  ROW("dilation", Byte(std::max({p.dilation.d, p.dilation.h, p.dilation.w})))                          \
  ROW("dims", p.dims)                                                                                  \
  ROW("direction", static_cast<uint8_t>(p.direction))                                                  \
  ROW("type", static_cast<uint8_t>(p.x.type))                                                          \
  ROW("layout", LayoutCode(p, problem))                                                                \
  ROW("units", Log(s.units, 24))                                                                       \
  ROW("gemm_m", Log(s.gemm.m, 16))                                                                     \
  ROW("gemm_n", Log(s.gemm.n, 8))                                                                      \
  ROW("gemm_k", Log(s.gemm.k, 8))                                                                      \
  ROW("flops", Log(s.flops, 6, 10))                                                                    \
  ROW("image_flops", Log(s.flops / s.n, 6, 6))                                                         \
  ROW("bytes", Log(s.bytes, 8, 8))                                                                     \
  ROW("intensity", Log(s.flops / s.bytes, 12, -4))                                                     \
  ROW("x_bytes", Log(s.x_bytes, 8, 4))                                                                 \
  ROW("y_bytes", Log(s.y_bytes, 8, 4))                                                                 \
  ROW("w_bytes", Log(s.w_bytes, 8))                                                                    \
  ROW("im2col_bytes", Log(s.im2col_bytes, 8, 4))                                                       \
  ROW("roofline", Log(s.roofline_ms, 12, -8))                                                          \
  ROW("batch_times_groups", Log(s.n* s.groups, 12))                                                    \
  ROW("out_points", Log(s.n* s.out_pixels, 8))                                                         \
  ROW("harmonic_channels", Log(s.c* s.k / (s.c + s.k), 16, -1))                                        \
  ROW("c_over_k", Log(s.c / s.k, 10, -12))                                                             \
  ROW("gemm_k_over_m", Log(s.gemm.k / s.gemm.m, 6, -16))                                               \
  ROW("gemm_n_over_m", Log(s.gemm.n / s.gemm.m, 6, -16))                                               \
  ROW("gemm_n_over_k", Log(s.gemm.n / s.gemm.k, 5, -24))                                               \
  ROW("twos_in_c", Twos(TwosIn(s.whole_c)))                                                            \
  ROW("twos_in_k", Twos(TwosIn(s.whole_k)))                                                            \
  ROW("twos_in_batch", Twos(TwosIn(p.n)))                                                              \
  ROW("twos_in_in_pixels", Twos(TwosIn(p.in.volume())))                                                \
  ROW("twos_in_out_pixels", Twos(TwosIn(p.out.volume())))                                              \
  ROW("twos_in_gemm_n", Twos(s.twos.n))                                                                \
  ROW("twos_in_gemm_k", Twos(s.twos.k))                                                                \
  ROW("fill_m_32", Fill(s.gemm.m, 32))                                                                 \
  ROW("fill_m_64", Fill(s.gemm.m, 64))                                                                 \
  ROW("fill_m_128", Fill(s.gemm.m, 128))                                                               \
  ROW("fill_m_256", Fill(s.gemm.m, 256))                                                               \
  ROW("fill_n_128", Fill(s.gemm.n, 128))                                                               \
  ROW("fill_out_pixels_64", Fill(s.out_pixels, 64))                                                    \
  ROW("fill_source_channels_32", Fill(s.forward ? s.c : s.k, 32))                                      \
  ROW("waves_64", Log(s.tiles_64 / s.units, 8, -10))                                                   \
  ROW("waves_128", Log(s.TilesOf(128, 128) / s.units, 8, -10))                                         \
  ROW("waves_per_image", Log(s.image_tiles / s.units, 8, -10))                                         \
  ROW("waves_winograd", Log(s.winograd_groups / s.units, 8, -10))                                      \
  ROW("wave_fill_128", Fill(s.TilesOf(128, 128), s.units))                                             \
  ROW("wave_fill_256", Fill(s.TilesOf(256, 128), s.units))                                             \
  ROW("wave_fill_winograd", Fill(s.winograd_groups, s.units))                                          \
  ROW("taps_per_stride", Log(s.taps / s.stride_volume, 16, -6))                                        \
  ROW("in_over_out_pixels", Log(s.in_pixels / s.out_pixels, 24, -3))                                   \
  ROW("batch_over_out_pixels", Log(s.n / s.out_pixels, 8, -20))                                        \
  ROW("gemm_m_over_out_pixels", Log(s.gemm.m / s.out_pixels, 8, -18))                                  \
  ROW("x_over_w_bytes", Log(s.x_bytes / s.w_bytes, 6, -16))                                            \
  ROW("image_intensity", Log(s.flops / (s.x_bytes + s.y_bytes + s.n * s.w_bytes), 16, -3))             \
  ROW("gemm_k_times_batch", Log(s.gemm.k* s.n, 6))                                                     \
  ROW("gemm_k_per_tile_64", Log(s.gemm.k* s.groups / s.tiles_64, 6, -20))                              \
  ROW("gemm_k_times_waves_64", Log(s.gemm.k* Tiles(s.tiles_64, s.units), 8))                           \
  ROW("waves_per_image_64", Log(s.n* Tiles(s.gemm.m, 64) * Tiles(s.out_pixels, 64) / s.units, 8, -10)) \
  ROW("fill_tile_64", Byte(255 * s.gemm.m * s.gemm.n * s.groups / (s.tiles_64 * 64 * 64)))             \
  ROW("twos_in_channels", Twos(TwosIn(s.whole_c | s.whole_k)))                                         \
  ROW("twos_in_gemm_sizes", Twos(std::min({s.twos.m, s.twos.n, s.twos.k})))                            \
  ROW("twos_in_y_image", Byte(int64_t{TwosIn(s.whole_k * p.out.volume())}))                            \
  ROW("odd_part_of_out_pixels", Log(Real(p.out.volume() >> TwosIn(p.out.volume())), 12))               \
  ROW("type_and_direction", Byte(3 * static_cast<int64_t>(p.x.type) + static_cast<int64_t>(p.direction)))

#define FP_TERMS(ROW)                                                                                           \
  ROW("launch", kLaunchMs)                                                                                      \
  ROW("launch_per_image", s.n* kLaunchMs)                                                                       \
  ROW("matrix_work", s.flops* s.matrix_ms)                                                                      \
  ROW("matrix_work_padded_32", s.PaddedMs(32))                                                                  \
  ROW("matrix_work_padded_128", s.PaddedMs(128))                                                                \
  ROW("vector_work", s.flops* s.vector_ms)                                                                      \
  ROW("vector_work_per_plane", s.flops* s.vector_ms* std::max(1.0, 4 * s.units / (s.n * s.k * s.groups)))       \
  ROW("winograd_waves", Tiles(s.winograd_groups, s.units) * s.units * 32 * 32 * 4 * 2 * s.gemm.k * s.vector_ms) \
  ROW("serial_reduction", s.SerialMs(s.gemm.k))                                                                 \
  ROW("serial_reduction_per_image", s.SerialMs(s.n*(s.weights ? s.out_pixels : s.gemm.k)))                      \
  ROW("x_traffic", s.x_bytes* s.byte_ms)                                                                        \
  ROW("y_traffic", s.y_bytes* s.byte_ms)                                                                        \
  ROW("w_traffic", s.w_bytes* s.byte_ms)                                                                        \
  ROW("w_traffic_per_image", s.n* s.w_bytes* s.byte_ms)                                                         \
  ROW("im2col_traffic", s.n* s.im2col_bytes* s.byte_ms)                                                         \
  ROW("transpose_traffic", p.x.layout == Layout::kNchw ? (s.x_bytes + s.y_bytes) * s.byte_ms : 0)

#define FP_NAME(name, value) name,
constexpr auto kFeatureNames = std::to_array<std::string_view>({FP_FEATURES(FP_NAME)});
constexpr auto kTermNames = std::to_array<std::string_view>({FP_TERMS(FP_NAME)});
static_assert(kTermNames[kLaunchTerm] == "launch" && kTermNames[kLaunchPerImageTerm] == "launch_per_image");

// Far above any real time, and low enough that a weighted sum of terms stays a finite float.
constexpr double kLargestTermMs = 1e25;

Description DescribeConvolution(const Convolution& p, const Problem& problem, const Device& device) {
  const Shape s(p, problem, device);
#define FP_FEATURE(name, value) value,
#define FP_TERM(name, value) static_cast<float>(std::min<double>(value, kLargestTermMs)),
  return {.features = {FP_FEATURES(FP_FEATURE)},
          .terms = {FP_TERMS(FP_TERM)},
          .type_class = std::min(static_cast<size_t>(p.x.type), kTypeClasses - 1),
          .product = ProductOf(s, problem)};
}

// A declared problem has its own meaning for each feature. Each size has three, which stand in groups.
enum DeclaredSlot : uint8_t { kLogs = 0, kAttributes = 8, kTwos = 16, kFills = 24, kWhole = 32 };
constexpr auto kWholeNames =
    std::to_array<std::string_view>({"type", "units", "flops", "bytes", "intensity", "roofline"});

Description DescribeDeclared(const Declared& p, const Device& device) {
  const double units = Real(device.units), byte_ms = 1000 / device.bandwidth;
  const double matrix_ms = 1000 * p.flops / device.MatrixFlops(p);
  Description seen{{}, {}, std::min(static_cast<size_t>(p.type), kTypeClasses - 1)};
  for (size_t i = 0; i < p.sizes.size() && p.sizes[i] > 0; ++i) {
    seen.features[kLogs + i] = Log(Real(p.sizes[i]), 8);
    seen.features[kTwos + i] = Twos(TwosIn(p.sizes[i]));
    seen.features[kFills + i] = Fill(Real(p.sizes[i]), 128);
  }
  std::ranges::copy(p.attributes, &seen.features[kAttributes]);
  const std::array<uint8_t, kWholeNames.size()> whole = {static_cast<uint8_t>(p.type),
                                                         Log(units, 24),
                                                         Log(p.flops + 1, 5),
                                                         Log(p.bytes, 6),
                                                         Log((p.flops + 1) / p.bytes, 12, -4),
                                                         Log(RooflineMs(p, device), 12, -8)};
  std::ranges::copy(whole, &seen.features[kWhole]);

  // The first size stands for the count of independent parts, as the batch does in a convolution.
  const double parts = Real(p.sizes[0]);
  for (const auto& [name, ms] : {std::pair("launch", kLaunchMs),
                                 {"launch_per_image", parts * kLaunchMs},
                                 {"matrix_work", matrix_ms},
                                 {"vector_work", 1000 * p.flops / device.VectorFlops(p)},
                                 {"serial_reduction", p.bytes / parts * units * byte_ms},
                                 {"x_traffic", p.bytes * byte_ms}}) {
    const auto term = static_cast<size_t>(std::ranges::find(kTermNames, name) - kTermNames.begin());
    seen.terms[term] = static_cast<float>(std::min(ms, kLargestTermMs));
  }
  // Parameters are tried as tiles over the first two sizes.
  const double m = std::min(parts, 1e9), n = std::clamp(Real(p.sizes[1]), 1.0, 1e9),
               k = std::clamp(Real(p.sizes[2]), 1.0, 1e9);
  const auto narrow = [](double value) { return static_cast<float>(value); };
  seen.product = {narrow(m),
                  narrow(n),
                  narrow(k),
                  1,
                  narrow(units),
                  narrow(matrix_ms / (2 * m * n * k)),
                  narrow(p.bytes * byte_ms / (m * k + k * n + m * n))};
  return seen;
}

}  // namespace

std::string DeclaredFeatureName(size_t feature, std::span<const std::string> names, size_t size_count) {
  if (feature >= kWhole) return std::string(feature < kWhole + kWholeNames.size() ? kWholeNames[feature - kWhole] : "");
  const size_t group = feature - feature % Declared::kMostSizes;
  const size_t name = feature - group + (group == kAttributes ? size_count : 0);
  if (name >= names.size()) return "";
  return (group == kTwos ? "twos_in_" : group == kFills ? "fill_128_of_" : "") + names[name];
}

Convolution AsConvolution(const Gemm& gemm) {
  Convolution p{.n = gemm.batch, .c = gemm.k, .k = gemm.m, .in = {.w = gemm.n}, .out = {.w = gemm.n}};
  p.x.type = p.w.type = p.y.type = gemm.type;
  return p;
}

Description Describe(const Problem& problem, const Device& device) {
  if (const auto* const gemm = std::get_if<Gemm>(&problem)) {
    const Gemm plain = PlainForm(*gemm);
    return DescribeConvolution(AsConvolution(plain), plain, device);
  }
  if (const auto* const declared = std::get_if<Declared>(&problem)) return DescribeDeclared(*declared, device);
  return DescribeConvolution(std::get<Convolution>(problem), problem, device);
}

const std::array<std::string_view, kFeatureCount>& FeatureNames() { return kFeatureNames; }
const std::array<std::string_view, kTermCount>& TermNames() { return kTermNames; }

}  // namespace firstpick::models
