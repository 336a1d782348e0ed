// Convolutions and GEMMs restated as the Product that most kernels compute.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backends/abi/backend.h"
#include "backends/kernels/arguments.h"

namespace firstpick::kernels {

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t RoundUp(int64_t a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }

// The rules keep whatever a kernel reads below 2^31. A stride that is never followed may wrap.
constexpr int Int(int64_t value) { return static_cast<int>(value); }

Divisor DivisorOf(int64_t value);

// An Axis of one digit.
Axis LineOf(int64_t length, int64_t first_stride, int64_t second_stride);
int64_t CountOfDigit(const Axis& axis, size_t digit);

// One of a convolution's tensors in memory. A filter's outer index is its output channel, and it has one group.
struct Tensor {
  int64_t outer = 1;
  int64_t groups = 1;
  int64_t channels = 1;           // in a group
  int64_t stored_channels = 1;    // with their padding
  std::array<int64_t, 3> size{};  // width, height, depth
  bool channels_last = false;

  int64_t pixels() const { return size[0] * size[1] * size[2]; }
  int64_t elements() const { return outer * outer_stride(); }
  int64_t outer_stride() const { return groups * stored_channels * pixels(); }
  int64_t group_stride() const { return stored_channels * channel_stride(); }
  int64_t channel_stride() const { return channels_last ? 1 : pixels(); }
  int64_t stride(size_t axis) const;
};

// A convolution, with its triples in the kernels' order: width, height, depth.
struct Layer {
  explicit Layer(const fp_problem& problem);

  Tensor x, w, y;
  std::array<int64_t, 3> pad{}, stride{}, dilation{};
  int32_t direction;
};

// Forward: A is x, B is w. Backward data: y and w. Backward weights: x and y.
// A strided backward-data pass is one Product for each remainder of x's position by the stride, so that none
// multiplies by the zeros between y's elements. Every other pass is a single one.
std::vector<Product> ProductsOf(const Layer& layer);

// The same layer with narrow groups merged into ones of up to 64 channels, whose filter is padded and channels-last.
// Depthwise layers have kernels of their own, and stay as they are.
Layer Merged(Layer layer);

// The same layer with its pixels in one row. It must be 1x1, with no stride and no padding.
Layer Flattened(Layer layer);

struct MatrixShape {
  int64_t m, n, k, batch;
  bool a_along_k, b_along_k, c_along_n;
};

MatrixShape ShapeOf(const fp_problem& gemm);

// The transpose of B times that of A, into the same C.
MatrixShape Transposed(const MatrixShape& shape);

// Of packed matrices.
Product ProductOf(const MatrixShape& shape);

// Whether it is one of matrices, with C along n.
bool IsPlain(const Product& product);

// The Product whose A is this one's B, transposed.
Product WithBAsA(Product product);

// The same Product, reading both operands as Unfold writes them.
Product Unfolded(Product product);

// The length of the aligned runs that C is made of, along n or m as `c_along_n` says: 8, 4 or 1.
int RunOfC(const Product& product);

struct TileSize {
  int64_t m = 0;
  int64_t n = 0;
};

// In the whole batch.
int64_t TilesOf(const Product& product, TileSize tile);

// Sets what TileAt reads.
void NumberTiles(Product& product, TileSize tile);

// Cuts k into `splits` parts, of whole steps of any kernel.
void CutK(Product& product, int64_t splits);

}  // namespace firstpick::kernels
