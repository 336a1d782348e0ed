#include "backends/hip/miopen/miopen.h"

#include <dlfcn.h>

#include <array>
#include <utility>
#include <vector>

#include "backends/hip/miopen/api.h"

namespace firstpick::miopen {
namespace {

using plugin::Failure;

template <typename Object>
using Owned = std::unique_ptr<Object, Status (*)(Object*)>;

// The inputs and the output of each direction, in the order of MIOpen's arguments.
enum Role : uint8_t { kX, kW, kY };
constexpr std::array<std::array<Role, 3>, 3> kRoles = {{{kW, kX, kY}, {kY, kW, kX}, {kY, kX, kW}}};
constexpr std::array<const char*, 3> kDirectionNames = {"Forward", "BackwardData", "BackwardWeights"};

void* OpenLibrary() {
  if (void* const library = dlopen("libMIOpen.so.1", RTLD_NOW | RTLD_LOCAL)) return library;
  const std::string cause = dlerror();
  if (void* const library = dlopen("/opt/rocm/lib/libMIOpen.so.1", RTLD_NOW | RTLD_LOCAL)) return library;
  throw Failure(FP_UNAVAILABLE, "cannot load MIOpen: " + cause);
}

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

}  // namespace

#define FP_MIOPEN(session, name) (session).Find<decltype(name)>(#name)
#define FP_MIOPEN_CALL(session, name, ...) (session).Check(FP_MIOPEN(session, name)(__VA_ARGS__), #name)

// The loaded library, and one handle.
class Session {
 public:
  Session() {
    Handle* handle = nullptr;
    Check(FP_MIOPEN(*this, miopenCreateWithStream)(&handle, nullptr), "miopenCreateWithStream", FP_UNAVAILABLE);
    handle_.reset(handle);
  }

  template <typename Function>
  Function* Find(const std::string& name) const {
    void* const symbol = dlsym(library_, name.c_str());
    if (symbol == nullptr) throw Failure(FP_UNAVAILABLE, "this MIOpen lacks " + name);
    return reinterpret_cast<Function*>(symbol);
  }

  void Check(Status status, std::string_view call, int32_t code = FP_REFUSED) const {
    if (status == kSuccess) return;
    throw Failure(status == kAllocationFailed ? FP_NO_MEMORY : code,
                  std::string(call) + " gave " + FP_MIOPEN(*this, miopenGetErrorString)(status));
  }

  Handle* HandleOn(void* stream) {
    if (stream != stream_) FP_MIOPEN_CALL(*this, miopenSetStream, handle_.get(), stream);
    stream_ = stream;
    return handle_.get();
  }

 private:
  void* library_ = OpenLibrary();
  Owned<Handle> handle_{nullptr, FP_MIOPEN(*this, miopenDestroy)};
  void* stream_ = nullptr;
};

namespace {

class ImmediatePlan final : public plugin::Plan {
 public:
  ImmediatePlan(std::shared_ptr<Session> session, const fp_problem& p, const fp_solver& solver)
      : session_(std::move(session)),
        roles_(kRoles.at(static_cast<size_t>(p.direction))),
        tensors_{Describe(p, p.x_layout, Lengths({p.n, p.c}, p.in, p.dims)),
                 Describe(p, p.w_layout, Lengths({p.k, p.c / p.groups}, p.filter, p.dims)),
                 Describe(p, p.y_layout, Lengths({p.n, p.k}, p.out, p.dims))},
        convolution_(Describe(p)),
        id_(static_cast<uint64_t>(solver.id)) {
    const std::string stem = std::string("miopenConvolution") + kDirectionNames[static_cast<size_t>(p.direction)];
    Handle* const handle = session_->HandleOn(nullptr);
    const std::string query = stem + "GetSolutionWorkspaceSize";
    session_->Check(session_->Find<WorkspaceCall>(query)(handle, At(0), At(1), convolution_.get(), At(2), id_, &bytes_),
                    query);
    if (std::cmp_greater(bytes_, solver.workspace_bytes)) {
      throw Failure(FP_REFUSED, "MIOpen wants " + std::to_string(bytes_) + " bytes of workspace, and the rule states " +
                                    std::to_string(solver.workspace_bytes));
    }
    const std::string compile = stem + "CompileSolution";
    session_->Check(session_->Find<CompileCall>(compile)(handle, At(0), At(1), convolution_.get(), At(2), id_),
                    compile);
    immediate_name_ = stem + "Immediate";
    immediate_ = session_->Find<ImmediateCall>(immediate_name_);
  }

  void Run(const fp_buffers& buffers) override {
    const std::array data = {buffers.x, buffers.w, buffers.y};
    session_->Check(
        immediate_(session_->HandleOn(buffers.stream), At(0), data[roles_[0]], At(1), data[roles_[1]],
                   convolution_.get(), At(2), data[roles_[2]], bytes_ > 0 ? buffers.workspace : nullptr, bytes_, id_),
        immediate_name_);
  }

  // MIOpen's own clock, which its databases use too. While it is on, every call waits for the device.
  void Time(const fp_buffers& buffers, std::span<double> milliseconds) override {
    const auto stop = [enable = FP_MIOPEN(*session_, miopenEnableProfiling)](Handle* handle) { enable(handle, false); };
    const std::unique_ptr<Handle, decltype(stop)> profiled(session_->HandleOn(buffers.stream), stop);
    FP_MIOPEN_CALL(*session_, miopenEnableProfiling, profiled.get(), true);
    for (double& time : milliseconds) {
      Run(buffers);
      float taken = 0;
      FP_MIOPEN_CALL(*session_, miopenGetKernelTime, profiled.get(), &taken);
      time = taken;
    }
  }

 private:
  Tensor* At(size_t argument) const { return tensors_[roles_[argument]].get(); }

  Owned<Tensor> Describe(const fp_problem& p, int32_t layout, const std::vector<int>& lengths) const {
    Tensor* tensor = nullptr;
    FP_MIOPEN_CALL(*session_, miopenCreateTensorDescriptor, &tensor);
    Owned<Tensor> owned(tensor, FP_MIOPEN(*session_, miopenDestroyTensorDescriptor));
    const Type type = p.type == FP_FP32 ? kFloat : p.type == FP_FP16 ? kHalf : kBfloat16;
    const Layout order = layout == FP_NHWC ? (p.dims == 3 ? kNdhwc : kNhwc) : (p.dims == 3 ? kNcdhw : kNchw);
    FP_MIOPEN_CALL(*session_, miopenSetNdTensorDescriptorWithLayout, tensor, type, order, lengths.data(), p.dims + 2);
    return owned;
  }

  Owned<Convolution> Describe(const fp_problem& p) const {
    Convolution* convolution = nullptr;
    FP_MIOPEN_CALL(*session_, miopenCreateConvolutionDescriptor, &convolution);
    Owned<Convolution> owned(convolution, FP_MIOPEN(*session_, miopenDestroyConvolutionDescriptor));
    FP_MIOPEN_CALL(*session_, miopenInitConvolutionNdDescriptor, convolution, p.dims, Lengths({}, p.pad, p.dims).data(),
                   Lengths({}, p.stride, p.dims).data(), Lengths({}, p.dilation, p.dims).data(), kPlainMode);
    FP_MIOPEN_CALL(*session_, miopenSetConvolutionGroupCount, convolution, static_cast<int>(p.groups));
    if (p.tf32 != 0) {
      FP_MIOPEN_CALL(*session_, miopenSetConvolutionAttribute, convolution, kMathTypeAttribute, kMathAllowingTf32);
    }
    return owned;
  }

  std::shared_ptr<Session> session_;
  std::array<Role, 3> roles_;
  std::array<Owned<Tensor>, 3> tensors_;
  Owned<Convolution> convolution_;
  uint64_t id_;
  size_t bytes_ = 0;
  std::string immediate_name_;
  ImmediateCall* immediate_ = nullptr;
};

}  // namespace

Library::Library() : session_(std::make_shared<Session>()) {}

std::unique_ptr<plugin::Plan> Library::Prepare(const fp_problem& problem, const fp_solver& solver) {
  if (problem.operation != FP_CONVOLUTION) throw Failure(FP_REFUSED, "MIOpen's solvers run only convolutions");
  return std::make_unique<ImmediatePlan>(session_, problem, solver);
}

}  // namespace firstpick::miopen
