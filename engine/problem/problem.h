// A convolution, a GEMM or a problem of a declared operation: what is to be computed, apart from any device.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "absl/status/status.h"

namespace firstpick {

// FP8 is E4M3 and BF8 is E5M2. In a GEMM they are the OCP formats, beside which MI300 has its own, FNUZ. In a
// convolution they are whichever the device has, as in MIOpen.
enum class DataType : uint8_t { kFp32, kFp16, kBf16, kInt8, kInt32, kInt64, kFp64, kFp8, kBf8, kFp8Fnuz, kBf8Fnuz };
inline constexpr std::array<std::string_view, 11> kDataTypeNames = {
    "fp32", "fp16", "bf16", "int8", "int32", "int64", "fp64", "fp8", "bf8", "fp8_fnuz", "bf8_fnuz"};

// kNchw and kNhwc stand for NCDHW and NDHWC too.
enum class Layout : uint8_t { kNchw, kNhwc, kChwn, kNchwVectorised, kChwnVectorised };
enum class Direction : uint8_t { kForward, kBackwardData, kBackwardWeights };
enum class Operation : uint8_t { kConvolution, kGemm, kDeclared };

constexpr int64_t SizeOf(DataType type) {
  constexpr std::array<int64_t, kDataTypeNames.size()> kSizes = {4, 2, 2, 1, 4, 8, 8, 1, 1, 1, 1};
  return kSizes[static_cast<size_t>(type)];
}

struct Extent {
  int64_t d = 1;
  int64_t h = 1;
  int64_t w = 1;

  // Cannot overflow for the sizes of a valid problem.
  constexpr int64_t volume() const { return d * h * w; }
  bool operator==(const Extent&) const = default;
};

struct Tensor {
  DataType type = DataType::kFp32;
  Layout layout = Layout::kNchw;
  std::optional<DataType> cast = std::nullopt;

  bool operator==(const Tensor&) const = default;
};

// Sizes describe the forward pass whatever the direction: x is its input, w its filter and y its output.
// A transposed layer is the ordinary convolution from its output to its input, with the data passes exchanged.
struct Convolution {
  int64_t n = 1;
  int64_t c = 1;  // channels of x and y, as totals over the groups
  int64_t k = 1;
  int64_t groups = 1;
  Extent in{};
  Extent filter{};
  Extent out{};  // see OutputExtent
  Extent pad = {0, 0, 0};
  Extent stride{};
  Extent dilation{};
  Tensor x{};
  Tensor w{};
  Tensor y{};
  uint8_t dims = 2;  // in 2D, every depth is 1 and its pad 0
  Direction direction = Direction::kForward;
  bool bias = false;
  bool tf32 = false;

  bool operator==(const Convolution&) const = default;
};

// What products of this type are summed in, unless a GEMM says otherwise.
constexpr DataType UsualAccumulator(DataType type) {
  if (type == DataType::kFp64 || type == DataType::kInt64) return type;
  return type == DataType::kInt8 || type == DataType::kInt32 ? DataType::kInt32 : DataType::kFp32;
}

struct GemmTypes {
  DataType a;
  DataType b;
  DataType c;
  DataType accumulator;

  bool operator==(const GemmTypes&) const = default;
};

// How many factors an input has: none, one, one for each row of A or column of B, or one for each block along k too.
enum class Scale : uint8_t { kNone, kTensor, kVector, kBlock };

// For an input of so many rows or columns. Blocks are not counted, as their length varies.
constexpr int64_t CountScales(Scale scale, int64_t lines) {
  return scale == Scale::kNone ? 0 : scale == Scale::kTensor ? 1 : lines;
}

// `batch` products C = A B, of an m-by-k and a k-by-n matrix. With all its options, an element of C is
// c_scale * (a_scale * b_scale * sum + bias). The products of a batch share their scales and bias.
struct Gemm {
  constexpr GemmTypes types() const {
    return {type, b_type.value_or(type), c_type.value_or(type), accumulator.value_or(UsualAccumulator(type))};
  }
  constexpr bool HasMixedTypes() const { return types() != Gemm{.type = type}.types(); }
  constexpr bool HasScales() const { return a_scale != Scale::kNone || b_scale != Scale::kNone || c_scale; }
  // A type that is left unset equals the one that it stands for.
  constexpr bool operator==(const Gemm& other) const {
    return m == other.m && n == other.n && k == other.k && batch == other.batch && types() == other.types() &&
           transpose_a == other.transpose_a && transpose_b == other.transpose_b && column_major == other.column_major &&
           bias == other.bias && a_scale == other.a_scale && b_scale == other.b_scale && c_scale == other.c_scale &&
           tf32 == other.tf32;
  }

  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;
  DataType type = DataType::kFp32;  // of A, and of B and C unless they have their own
  bool transpose_a = false;
  bool transpose_b = false;
  bool column_major = false;
  std::optional<DataType> b_type = std::nullopt;
  std::optional<DataType> c_type = std::nullopt;
  std::optional<DataType> accumulator = std::nullopt;
  // Its type. It has a value for each column of a row-major C, and for each row of a column-major one.
  std::optional<DataType> bias = std::nullopt;
  Scale a_scale = Scale::kNone;
  Scale b_scale = Scale::kNone;
  bool c_scale = false;  // one factor
  bool tf32 = false;     // FP32 inputs may be rounded to TF32
};

// The same product on row-major matrices. A column-major C = A B is the row-major C = B A, so A and B change places.
constexpr Gemm RowMajor(const Gemm& p) {
  if (!p.column_major) return p;
  const auto [a, b, c, accumulator] = p.types();
  return {p.n, p.m, p.k,         p.batch, b,         p.transpose_b, p.transpose_a, false,
          a,   c,   accumulator, p.bias,  p.b_scale, p.a_scale,     p.c_scale,     p.tf32};
}

// The GEMM of the same sizes with no options, all in the narrowest type above 8 bits that holds both inputs.
constexpr Gemm PlainForm(const Gemm& p) {
  const DataType a = p.type, b = p.types().b;
  DataType type = a == b ? a : DataType::kFp32;
  if (SizeOf(a) == 1) type = SizeOf(b) == 1 ? DataType::kBf16 : b;
  if (SizeOf(a) > 1 && SizeOf(b) == 1) type = a;
  return {p.m, p.n, p.k, p.batch, type, p.transpose_a, p.transpose_b, p.column_major};
}

// A problem of an operation that a rule file declares. Its key is its identity, as in "rmsnorm:4096x8192-FP16".
// ParseKey reads it without that file, so that a database can hold any operation's records. Rules::Resolve checks it
// against the declaration, and adds the rest.
struct Declared {
  static constexpr size_t kMostSizes = 8;
  static constexpr size_t kMostAttributes = 4;
  static constexpr size_t kLongestKey = 95;

  std::string_view key() const { return text.data(); }
  std::string_view operation() const { return key().substr(0, key().find(':')); }
  bool IsResolved() const { return bytes > 0; }
  bool operator==(const Declared& other) const { return text == other.text; }

  std::array<char, kLongestKey + 1> text{};
  std::array<int64_t, kMostSizes> sizes{};  // in the key's order, and then zeros
  DataType type = DataType::kFp32;

  // These are set once it is resolved.
  std::array<uint8_t, kMostAttributes> attributes{};  // the place of each value in its list
  double flops = 0;
  double bytes = 0;
};

using Problem = std::variant<Convolution, Gemm, Declared>;

// That the sizes are positive and consistent, and that each tensor's bytes fit 64 bits.
absl::Status Validate(const Problem& problem);

// The size of y that follows from x, the filter and the geometry; nothing if they are out of range.
std::optional<Extent> OutputExtent(const Convolution& convolution);

// These take a valid problem. A declared one costs nothing until it is resolved.
double Flops(const Problem& problem);  // two for each multiply-add
double TensorBytes(const Problem& problem);
DataType InputType(const Problem& problem);
uint64_t Hash(const Problem& problem);  // of every field

// The one form of all the ways to state the same computation on the same bytes. A GEMM is row-major. A convolution
// whose tensors name different layouts has the first layout that fits all three, if there is one, as in MIOpen: a
// dimension of size 1 can stand anywhere.
Problem Canonical(const Problem& problem);

// A GEMM that is not its own plain form.
inline bool IsMixedGemm(const Problem& problem) {
  const auto* const gemm = std::get_if<Gemm>(&problem);
  return gemm != nullptr && *gemm != PlainForm(*gemm);
}

inline Operation OperationOf(const Problem& problem) { return static_cast<Operation>(problem.index()); }

}  // namespace firstpick
