#include "backends/kernels/product.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace firstpick::kernels {
namespace {

using Triple = std::array<int64_t, 3>;

Triple WidthFirst(const int64_t (&triple)[3]) { return {triple[2], triple[1], triple[0]}; }

// One digit of an Axis.
struct Digit {
  int64_t count = 1;
  int64_t first_stride = 0;
  int64_t second_stride = 0;
  int64_t step = 0;
};
using Spatial = std::array<Digit, 3>;

Axis AxisOf(const Digit& channel, int64_t live, const Spatial& spatial = {}, const Digit& image = {}) {
  const std::array digits = {channel, spatial[0], spatial[1], spatial[2], image};
  Axis axis{};
  axis.length = 1;
  axis.live = Int(live);
  for (size_t i = 0; i < digits.size(); ++i) {
    axis.length *= Int(digits[i].count);
    if (i < 4) axis.radix[i] = DivisorOf(std::max<int64_t>(digits[i].count, 1));
    axis.stride[0][i] = Int(digits[i].first_stride);
    axis.stride[1][i] = Int(digits[i].second_stride);
  }
  for (size_t i = 0; i < 3; ++i) axis.step[i] = Int(spatial[i].step);
  return axis;
}

// What every Product of a layer has in common: `image` is its A, whose first element is at `corner`.
Product Windowed(const Tensor& image, const Triple& corner) {
  Product p{};
  int64_t origin = 0;
  for (size_t i = 0; i < 3; ++i) {
    p.corner[i] = Int(corner[i]);
    p.bound[i] = Int(image.size[i]);
    origin += corner[i] * image.stride(i);
  }
  p.origin[0] = Int(origin);
  p.batch = Int(image.groups);
  p.batch_stride[0] = image.group_stride();
  return p;
}

// Forward and backward weights have the same two indices into x, as m and k or as k and m.
Product OverX(const Layer& layer) {
  const Tensor &x = layer.x, &w = layer.w, &y = layer.y;
  Spatial outputs, taps;
  for (size_t i = 0; i < 3; ++i) {
    outputs[i] = {y.size[i], layer.stride[i] * x.stride(i), y.stride(i), layer.stride[i]};
    taps[i] = {w.size[i], layer.dilation[i] * x.stride(i), w.stride(i), layer.dilation[i]};
  }
  const Axis pixels = AxisOf({}, 1, outputs, {x.outer, x.outer_stride(), y.outer_stride()});
  const Axis window = AxisOf({x.stored_channels, x.channel_stride(), w.channel_stride()}, x.channels, taps);
  const int64_t filter_group = y.channels * w.outer_stride();

  Product p = Windowed(x, {-layer.pad[0], -layer.pad[1], -layer.pad[2]});
  if (layer.direction == FP_FORWARD) {
    p.m = pixels, p.k = window, p.n = LineOf(y.channels, w.outer_stride(), y.channel_stride());
    p.batch_stride[1] = filter_group, p.batch_stride[2] = y.group_stride();
    p.a_along_k = x.channels_last, p.b_along_k = true, p.c_along_n = y.channels_last;
  } else {
    p.m = window, p.k = pixels, p.n = LineOf(y.channels, y.channel_stride(), w.outer_stride());
    p.batch_stride[1] = y.group_stride(), p.batch_stride[2] = filter_group;
    p.a_along_k = !x.channels_last, p.b_along_k = !y.channels_last, p.c_along_n = false;
  }
  p.along_batch = x.channels_last;
  return p;
}

// The elements of x at `phase` plus multiples of the stride. The taps that reach them are evenly spaced.
Product BackwardPhase(const Layer& layer, const Triple& phase) {
  const Tensor &x = layer.x, &w = layer.w, &y = layer.y;
  Spatial inputs, taps;
  Triple corner{};
  int64_t w_origin = 0, x_origin = 0;
  for (size_t i = 0; i < 3; ++i) {
    const int64_t stride = layer.stride[i], dilation = layer.dilation[i], common = std::gcd(stride, dilation);
    const auto reach = [&](int64_t tap) { return phase[i] + layer.pad[i] - tap * dilation; };
    int64_t first = 0;
    while (first < w.size[i] && reach(first) % stride != 0) ++first;
    const int64_t spacing = stride / common, step = -dilation / common;
    inputs[i] = {CeilDiv(x.size[i] - phase[i], stride), y.stride(i), stride * x.stride(i), 1};
    taps[i] = {CeilDiv(w.size[i] - first, spacing), step * y.stride(i), spacing * w.stride(i), step};
    corner[i] = reach(first) / stride;
    w_origin += first * w.stride(i);
    x_origin += phase[i] * x.stride(i);
  }
  Product p = Windowed(y, corner);
  p.m = AxisOf({}, 1, inputs, {x.outer, y.outer_stride(), x.outer_stride()});
  p.k = AxisOf({y.stored_channels, y.channel_stride(), w.outer_stride()}, y.channels, taps);
  p.n = LineOf(x.channels, w.channel_stride(), x.channel_stride());
  p.origin[1] = Int(w_origin), p.origin[2] = Int(x_origin);
  p.batch_stride[1] = y.channels * w.outer_stride(), p.batch_stride[2] = x.group_stride();
  p.a_along_k = y.channels_last, p.b_along_k = false, p.c_along_n = x.channels_last;
  p.along_batch = y.channels_last;
  return p;
}

void RemoveWindow(Product& p) {
  p.origin[0] = 0;
  for (size_t i = 0; i < 3; ++i) {
    p.m.step[i] = p.k.step[i] = p.corner[i] = 0;
    p.bound[i] = 1;
  }
}

// The strides in C of the digits from `first` on, with their bits joined: a multiple of 8 if they all are.
int64_t StridesInC(const Axis& axis, size_t first) {
  int64_t all = 0;
  for (size_t i = first; i < 5; ++i) all |= CountOfDigit(axis, i) > 1 ? axis.stride[1][i] : 0;
  return all;
}

}  // namespace

Divisor DivisorOf(int64_t value) {
  const auto divisor = static_cast<uint64_t>(value);
  const auto shift = static_cast<unsigned>(std::bit_width(divisor - 1));
  return {Int(value), static_cast<unsigned>((((uint64_t{1} << shift) - divisor) << 32) / divisor + 1), shift};
}

Axis LineOf(int64_t length, int64_t first_stride, int64_t second_stride) {
  return AxisOf({length, first_stride, second_stride}, length);
}

int64_t CountOfDigit(const Axis& axis, size_t digit) {
  if (digit < 4) return axis.radix[digit].value;
  int64_t count = axis.length;
  for (const Divisor& radix : axis.radix) count /= radix.value;
  return count;
}

int64_t Tensor::stride(size_t axis) const {
  int64_t stride = channels_last ? groups * stored_channels : 1;
  for (size_t i = 0; i < axis; ++i) stride *= size[i];
  return stride;
}

Layer::Layer(const fp_problem& problem)
    : pad(WidthFirst(problem.pad)),
      stride(WidthFirst(problem.stride)),
      dilation(WidthFirst(problem.dilation)),
      direction(problem.direction) {
  const int64_t c = problem.c / problem.groups, k = problem.k / problem.groups;
  x = {problem.n, problem.groups, c, c, WidthFirst(problem.in), problem.x_layout == FP_NHWC};
  w = {problem.k, 1, c, c, WidthFirst(problem.filter), problem.w_layout == FP_NHWC};
  y = {problem.n, problem.groups, k, k, WidthFirst(problem.out), problem.y_layout == FP_NHWC};
}

std::vector<Product> ProductsOf(const Layer& layer) {
  if (layer.direction != FP_BACKWARD_DATA) return {OverX(layer)};
  const auto phases = [&](size_t axis) { return std::min(layer.stride[axis], layer.x.size[axis]); };
  std::vector<Product> products;
  for (int64_t d = 0; d < phases(2); ++d) {
    for (int64_t h = 0; h < phases(1); ++h) {
      for (int64_t w = 0; w < phases(0); ++w) products.push_back(BackwardPhase(layer, {w, h, d}));
    }
  }
  return products;
}

Layer Merged(Layer layer) {
  const auto room = static_cast<uint64_t>(64 / std::max(layer.x.channels, layer.y.channels));
  const int64_t count = std::gcd(layer.x.groups, static_cast<int64_t>(std::bit_floor(room)));
  if (room == 0 || count == 1 || layer.x.channels == 1) return layer;
  for (Tensor* tensor : {&layer.x, &layer.y}) {
    tensor->groups /= count;
    tensor->stored_channels = tensor->channels *= count;
  }
  layer.w.channels *= count;
  layer.w.stored_channels = RoundUp(layer.w.channels, 8);
  layer.w.channels_last = true;
  return layer;
}

Layer Flattened(Layer layer) {
  layer.x.size = {layer.x.pixels(), 1, 1};
  layer.y.size = {layer.y.pixels(), 1, 1};
  return layer;
}

MatrixShape ShapeOf(const fp_problem& gemm) {
  return {gemm.gemm_m, gemm.gemm_n, gemm.gemm_k, gemm.gemm_batch, gemm.transpose_a == 0, gemm.transpose_b != 0, true};
}

MatrixShape Transposed(const MatrixShape& shape) {
  return {shape.n, shape.m, shape.k, shape.batch, shape.b_along_k, shape.a_along_k, !shape.c_along_n};
}

Product ProductOf(const MatrixShape& shape) {
  const auto [m, n, k, batch, a_along_k, b_along_k, c_along_n] = shape;
  Product p{};
  p.m = LineOf(m, a_along_k ? k : 1, c_along_n ? n : 1);
  p.n = LineOf(n, b_along_k ? k : 1, c_along_n ? 1 : m);
  p.k = LineOf(k, a_along_k ? 1 : m, b_along_k ? 1 : n);
  p.batch = Int(batch);
  p.batch_stride[0] = m * k, p.batch_stride[1] = k * n, p.batch_stride[2] = m * n;
  p.a_along_k = a_along_k, p.b_along_k = b_along_k, p.c_along_n = c_along_n;
  RemoveWindow(p);
  return p;
}

bool IsPlain(const Product& product) {
  const auto is_line = [](const Axis& axis) { return axis.length == axis.live && axis.length == axis.radix[0].value; };
  const auto is_zero = [](int corner) { return corner == 0; };
  return is_line(product.m) && is_line(product.k) && product.c_along_n && std::ranges::all_of(product.corner, is_zero);
}

Product WithBAsA(Product product) {
  product.m = product.n;
  std::ranges::copy(product.k.stride[1], product.k.stride[0]);
  RemoveWindow(product);
  product.origin[0] = product.origin[1];
  product.batch_stride[0] = product.batch_stride[1];
  return product;
}

Product Unfolded(Product product) {
  const int64_t depth = RoundUp(product.k.length, 8);
  int64_t stride = depth;
  for (size_t i = 0; i < 5; ++i) {
    product.m.stride[0][i] = Int(stride);
    stride *= CountOfDigit(product.m, i);
  }
  product.n.stride[0][0] = Int(depth);
  product.k = LineOf(depth, 1, 1);
  RemoveWindow(product);
  product.origin[1] = 0;
  product.batch_stride[0] = product.m.length * depth, product.batch_stride[1] = product.n.length * depth;
  product.a_along_k = product.b_along_k = true;
  return product;
}

int RunOfC(const Product& product) {
  const Axis& along = product.c_along_n ? product.n : product.m;
  const Axis& across = product.c_along_n ? product.m : product.n;
  int64_t run = 1;
  size_t digit = 0;
  for (; digit < 5 && (CountOfDigit(along, digit) == 1 || along.stride[1][digit] == run); ++digit) {
    run *= CountOfDigit(along, digit);
  }
  const int64_t all = run | (along.live < along.radix[0].value ? along.live : 0) | StridesInC(along, digit) |
                      StridesInC(across, 0) | product.origin[2] | (product.batch > 1 ? product.batch_stride[2] : 0);
  return all % 8 == 0 ? 8 : all % 4 == 0 ? 4 : 1;
}

int64_t TilesOf(const Product& product, TileSize tile) {
  return CeilDiv(product.m.length, tile.m) * CeilDiv(product.n.length, tile.n) * product.batch;
}

void NumberTiles(Product& product, TileSize tile) {
  const int64_t down = CeilDiv(product.m.length, tile.m), across = CeilDiv(product.n.length, tile.n);
  product.batches = DivisorOf(product.batch);
  product.tiles = DivisorOf(down * across);
  product.band = DivisorOf(BAND_ROWS * across);
  product.last_band = Int((down - 1) / BAND_ROWS);
  product.last_band_rows = DivisorOf((down - 1) % BAND_ROWS + 1);
}

void CutK(Product& product, int64_t splits) {
  product.splits = Int(splits);
  product.split_length = Int(RoundUp(CeilDiv(product.k.length, splits), 64));
}

}  // namespace firstpick::kernels
