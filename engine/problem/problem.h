// A convolution or a GEMM: what is to be computed, apart from any device.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "absl/status/status.h"

namespace firstpick {

enum class DataType : uint8_t { kFp32, kFp16, kBf16, kInt8, kInt32, kInt64, kFp64, kFp8, kBf8 };
inline constexpr std::array<std::string_view, 9> kDataTypeNames = {"fp32",  "fp16", "bf16", "int8", "int32",
                                                                   "int64", "fp64", "fp8",  "bf8"};

// kNchw and kNhwc stand for NCDHW and NDHWC too.
enum class Layout : uint8_t { kNchw, kNhwc, kChwn, kNchwVectorised, kChwnVectorised };
enum class Direction : uint8_t { kForward, kBackwardData, kBackwardWeights };
enum class Operation : uint8_t { kConvolution, kGemm };

constexpr int64_t SizeOf(DataType type) {
  constexpr std::array<int64_t, kDataTypeNames.size()> kSizes = {4, 2, 2, 1, 4, 8, 8, 1, 1};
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

// `batch` products C = A B, of an m-by-k and a k-by-n matrix.
struct Gemm {
  constexpr GemmTypes types() const {
    return {type, b_type.value_or(type), c_type.value_or(type), accumulator.value_or(UsualAccumulator(type))};
  }
  constexpr bool HasMixedTypes() const { return types() != Gemm{.type = type}.types(); }
  // A type that is left unset equals the one that it stands for.
  constexpr bool operator==(const Gemm& other) const {
    return m == other.m && n == other.n && k == other.k && batch == other.batch && types() == other.types() &&
           transpose_a == other.transpose_a && transpose_b == other.transpose_b && column_major == other.column_major;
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
};

// The same product on row-major matrices. A column-major C = A B is the row-major C = B A, so A and B change places.
constexpr Gemm RowMajor(const Gemm& p) {
  if (!p.column_major) return p;
  const auto [a, b, c, accumulator] = p.types();
  return {p.n, p.m, p.k, p.batch, b, p.transpose_b, p.transpose_a, false, a, c, accumulator};
}

using Problem = std::variant<Convolution, Gemm>;

// That the sizes are positive and consistent, and that each tensor's bytes fit 64 bits.
absl::Status Validate(const Problem& problem);

// The size of y that follows from x, the filter and the geometry; nothing if they are out of range.
std::optional<Extent> OutputExtent(const Convolution& convolution);

// These take a valid problem.
double Flops(const Problem& problem);  // two for each multiply-add
double TensorBytes(const Problem& problem);
DataType InputType(const Problem& problem);
uint64_t Hash(const Problem& problem);  // of every field

// The one form of all the ways to state the same computation on the same bytes. A GEMM is row-major. A convolution
// whose tensors name different layouts has the first layout that fits all three, if there is one, as in MIOpen: a
// dimension of size 1 can stand anywhere.
Problem Canonical(const Problem& problem);

inline Operation OperationOf(const Problem& problem) { return static_cast<Operation>(problem.index()); }

}  // namespace firstpick
