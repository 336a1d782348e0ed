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

// `batch` products of an m-by-k and a k-by-n matrix.
struct Gemm {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;
  DataType type = DataType::kFp32;
  bool transpose_a = false;
  bool transpose_b = false;
  bool column_major = false;

  bool operator==(const Gemm&) const = default;
};

// The same product on row-major matrices. A column-major y = x w is the row-major y = w x, so x and w change places.
constexpr Gemm RowMajor(const Gemm& p) {
  return p.column_major ? Gemm{p.n, p.m, p.k, p.batch, p.type, p.transpose_b, p.transpose_a, false} : p;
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
uint64_t Hash(const Problem& problem);

inline Operation OperationOf(const Problem& problem) { return static_cast<Operation>(problem.index()); }

}  // namespace firstpick
