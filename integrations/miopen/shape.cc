#include "integrations/miopen/shape.h"

#include <algorithm>

#include "engine/base/status.h"
#include "integrations/miopen/quiet.h"

namespace firstpick::exec {
namespace {

constexpr int kTransposedMode = 1;

std::optional<DataType> TypeOf(int miopen_type) {
  switch (miopen_type) {
    case kHalf:
      return DataType::kFp16;
    case kFloat:
      return DataType::kFp32;
    case kInt32:
      return DataType::kInt32;
    case kInt8:
      return DataType::kInt8;
    case kBfloat16:
      return DataType::kBf16;
    default:
      return std::nullopt;
  }
}

// Whether the tensor has no gaps in that layout. A dimension of size 1 may have any stride, unless `strictly`.
bool IsPacked(const TensorShape& tensor, Layout layout, bool strictly) {
  const auto rank = static_cast<size_t>(tensor.rank);
  int64_t stride = 1;
  for (size_t place = rank; place-- > 0;) {
    const size_t axis = layout == Layout::kNchw || place == 0 ? place : place == rank - 1 ? 1 : place + 1;
    if (tensor.strides[axis] != stride && (strictly || tensor.lengths[axis] != 1)) return false;
    if (__builtin_mul_overflow(stride, tensor.lengths[axis], &stride)) return false;
  }
  return true;
}

absl::StatusOr<Tensor> TensorOf(const TensorShape& tensor) {
  const std::optional<DataType> type = TypeOf(tensor.type);
  if (!type) return BadInput("the tensor type %d is not known", tensor.type);
  for (const bool strictly : {true, false}) {
    for (const Layout layout : {Layout::kNchw, Layout::kNhwc}) {
      if (IsPacked(tensor, layout, strictly)) return Tensor{*type, layout};
    }
  }
  return BadInput("a tensor's layout is not packed with its channels first or last");
}

Extent ExtentOf(const int* values, int dims, int depth_in_2d) {
  return dims == 3 ? Extent{values[0], values[1], values[2]} : Extent{depth_in_2d, values[0], values[1]};
}

bool ReadInDims(const Api& api, Object convolution, Geometry& g) {
  return g.dims >= 0 && g.dims <= 3 &&
         api.get_convolution(convolution, g.dims, &g.dims, g.pads.data(), g.strides.data(), g.dilations.data(),
                             &g.mode) == kSuccess &&
         api.get_groups(convolution, &g.groups) == kSuccess &&
         api.get_attribute(convolution, kAlternativeFp16, &g.alternative_fp16) == kSuccess &&
         api.get_attribute(convolution, kDeterministic, &g.deterministic) == kSuccess &&
         (!api.has_math_type || api.get_attribute(convolution, kMathType, &g.math_type) == kSuccess);
}

}  // namespace

std::optional<Algorithm> AlgorithmOf(int number) {
  for (size_t i = 0; i < kAlgorithmNames.size(); ++i) {
    if (NumberOf(static_cast<Algorithm>(i)) == number) return static_cast<Algorithm>(i);
  }
  return std::nullopt;
}

void DetectMathType(Api& api) {
  const Quiet quiet;
  Object convolution = nullptr;
  if (api.create_convolution(&convolution) != kSuccess) return;
  int value = 0;
  api.has_math_type = api.get_attribute(convolution, kMathType, &value) == kSuccess;
  api.destroy_convolution(convolution);
}

// Every run call reads its descriptors, and each question to MIOpen costs 30 ns. No length is 0, so they show the rank.
bool Read(const Api& api, Object tensor, TensorShape& shape) {
  std::array<int, 64> lengths, strides;  // room for any tensor that a program could mistake for a convolution's
  std::fill_n(lengths.begin(), shape.lengths.size() + 1, 0);
  if (tensor == nullptr || api.get_tensor(tensor, &shape.type, lengths.data(), strides.data()) != kSuccess)
    return false;
  size_t rank = 0;
  for (; rank < shape.lengths.size() && lengths[rank] != 0; ++rank) {
    shape.lengths[rank] = lengths[rank];
    shape.strides[rank] = strides[rank];
  }
  shape.rank = static_cast<int>(rank);
  return lengths[rank] == 0;
}

bool Read(const Api& api, Object convolution, Geometry& g) {
  return convolution != nullptr && api.get_convolution_dims(convolution, &g.dims) == kSuccess &&
         ReadInDims(api, convolution, g);
}

bool Read(const Api& api, const Call& call, Shape& shape) {
  const auto [first, second, result] = RolesOf(call.pass);
  shape.pass = call.pass;
  if (!Read(api, call.first, shape.tensors[first]) || !Read(api, call.second, shape.tensors[second]) ||
      !Read(api, call.result, shape.tensors[result])) {
    return false;
  }
  shape.geometry.dims = shape.tensors[kW].rank - 2;
  return call.convolution != nullptr && ReadInDims(api, call.convolution, shape.geometry);
}

int FindModeOf(const Api& api, Object convolution) {
  int mode = kDynamicHybridFind;
  if (api.get_find_mode != nullptr) api.get_find_mode(convolution, &mode);
  return mode;
}

absl::StatusOr<Problem> ProblemOf(const Shape& shape, bool device_has_tf32) {
  const Geometry& g = shape.geometry;
  const bool transposed = g.mode == kTransposedMode;
  const TensorShape& x = shape.tensors[transposed ? kY : kX];
  const TensorShape& w = shape.tensors[kW];
  const TensorShape& y = shape.tensors[transposed ? kX : kY];
  if (g.dims < 2 || x.rank != g.dims + 2 || w.rank != x.rank || y.rank != x.rank) {
    return BadInput("a convolution is neither 2D nor 3D");
  }
  Convolution p{.n = x.lengths[0],
                .c = x.lengths[1],
                .k = y.lengths[1],
                .groups = g.groups,
                .in = ExtentOf(&x.lengths[2], g.dims, 1),
                .filter = ExtentOf(&w.lengths[2], g.dims, 1),
                .out = ExtentOf(&y.lengths[2], g.dims, 1),
                .pad = ExtentOf(g.pads.data(), g.dims, 0),
                .stride = ExtentOf(g.strides.data(), g.dims, 1),
                .dilation = ExtentOf(g.dilations.data(), g.dims, 1),
                .dims = static_cast<uint8_t>(g.dims),
                .direction = static_cast<Direction>(shape.pass)};
  if (transposed && p.direction != Direction::kBackwardWeights) {
    p.direction = p.direction == Direction::kForward ? Direction::kBackwardData : Direction::kForward;
  }
  FP_ASSIGN_OR_RETURN(p.x, TensorOf(x));
  FP_ASSIGN_OR_RETURN(p.w, TensorOf(w));
  FP_ASSIGN_OR_RETURN(p.y, TensorOf(y));
  p.tf32 = device_has_tf32 && p.x.type == DataType::kFp32 && g.math_type == kMathAllowingTf32;
  if (y.lengths[0] != p.n || w.lengths[0] != p.k || w.lengths[1] * p.groups != p.c || !Validate(p).ok()) {
    return BadInput("a convolution's sizes do not fit together");
  }
  return Canonical(p);
}

}  // namespace firstpick::exec
