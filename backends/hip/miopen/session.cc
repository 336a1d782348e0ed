#include "backends/hip/miopen/session.h"

#include <utility>
#include <vector>

#include "backends/abi/plugin.h"

namespace firstpick::miopen {
namespace {

using plugin::Failure;

enum Role : uint8_t { kX, kW, kY };
constexpr std::array<std::array<Role, 3>, 3> kRoles = {{{kW, kX, kY}, {kY, kW, kX}, {kY, kX, kW}}};
constexpr std::array<const char*, 3> kDirectionNames = {"Forward", "BackwardData", "BackwardWeights"};

// `leading`, then the last `dims` of a depth, height and width.
std::vector<int> Lengths(std::vector<int64_t> leading, const int64_t (&triple)[3], int dims) {
  leading.insert(leading.end(), triple + 3 - dims, triple + 3);
  std::vector<int> lengths;
  for (const int64_t length : leading) {
    if (!std::in_range<int>(length)) throw Failure(FP_REFUSED, "a size is beyond MIOpen's 32 bits");
    lengths.push_back(static_cast<int>(length));
  }
  return lengths;
}

Owned<Tensor> DescribeTensor(const Session& session, Type type, int32_t layout, const std::vector<int>& lengths) {
  Tensor* tensor = nullptr;
  FP_MIOPEN_CALL(session, miopenCreateTensorDescriptor, &tensor);
  Owned<Tensor> owned(tensor, FP_MIOPEN(session, miopenDestroyTensorDescriptor));
  const auto rank = static_cast<int>(lengths.size());
  const Layout order = layout == FP_NHWC ? (rank == 5 ? kNdhwc : kNhwc) : (rank == 5 ? kNcdhw : kNchw);
  FP_MIOPEN_CALL(session, miopenSetNdTensorDescriptorWithLayout, tensor, type, order, lengths.data(), rank);
  return owned;
}

Owned<Convolution> DescribeConvolution(const Session& session, const fp_problem& p) {
  Convolution* convolution = nullptr;
  FP_MIOPEN_CALL(session, miopenCreateConvolutionDescriptor, &convolution);
  Owned<Convolution> owned(convolution, FP_MIOPEN(session, miopenDestroyConvolutionDescriptor));
  FP_MIOPEN_CALL(session, miopenInitConvolutionNdDescriptor, convolution, p.dims, Lengths({}, p.pad, p.dims).data(),
                 Lengths({}, p.stride, p.dims).data(), Lengths({}, p.dilation, p.dims).data(), kPlainMode);
  FP_MIOPEN_CALL(session, miopenSetConvolutionGroupCount, convolution, static_cast<int>(p.groups));
  if (p.tf32 != 0) {
    FP_MIOPEN_CALL(session, miopenSetConvolutionAttribute, convolution, kMathTypeAttribute, kMathAllowingTf32);
  }
  return owned;
}

Type TypeOf(const fp_problem& p) { return p.type == FP_FP32 ? kFloat : p.type == FP_FP16 ? kHalf : kBfloat16; }

}  // namespace

Session::Session() {
  Handle* handle = nullptr;
  Check(FP_MIOPEN(*this, miopenCreateWithStream)(&handle, nullptr), "miopenCreateWithStream", FP_UNAVAILABLE);
  handle_.reset(handle);
}

void Session::Check(Status status, std::string_view call, int32_t code) const {
  if (status == kSuccess) return;
  throw Failure(status == kAllocationFailed ? FP_NO_MEMORY : code,
                std::string(call) + " gave " + FP_MIOPEN(*this, miopenGetErrorString)(status));
}

Handle* Session::HandleOn(void* stream) {
  if (stream != stream_) FP_MIOPEN_CALL(*this, miopenSetStream, handle_.get(), stream);
  stream_ = stream;
  return handle_.get();
}

Descriptors::Descriptors(const Session& session, const fp_problem& problem)
    : Descriptors(session, problem, TypeOf(problem)) {}

Descriptors::Descriptors(const Session& session, const fp_problem& problem, Type type)
    : direction_(static_cast<size_t>(problem.direction)),
      tensors_{
          DescribeTensor(session, type, problem.x_layout, Lengths({problem.n, problem.c}, problem.in, problem.dims)),
          DescribeTensor(session, type, problem.w_layout,
                         Lengths({problem.k, problem.c / problem.groups}, problem.filter, problem.dims)),
          DescribeTensor(session, type, problem.y_layout, Lengths({problem.n, problem.k}, problem.out, problem.dims))},
      convolution_(DescribeConvolution(session, problem)) {}

std::string Descriptors::FunctionName(std::string_view ending) const {
  return std::string("miopenConvolution").append(kDirectionNames.at(direction_)).append(ending);
}

size_t Descriptors::RoleAt(size_t argument) const { return kRoles.at(direction_)[argument]; }

}  // namespace firstpick::miopen
