// The loaded libMIOpen with one handle, and a problem in its descriptors.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "backends/abi/backend.h"
#include "backends/abi/shared_library.h"
#include "backends/hip/miopen/api.h"

#define FP_MIOPEN(session, name) (session).library().Find<decltype(name)>(#name)
#define FP_MIOPEN_CALL(session, name, ...) (session).Check(FP_MIOPEN(session, name)(__VA_ARGS__), #name)

namespace firstpick::miopen {

template <typename Object>
using Owned = std::unique_ptr<Object, Status (*)(Object*)>;

class Session {
 public:
  Session();

  const plugin::SharedLibrary& library() const { return library_; }
  // Throws plugin::Failure unless the call succeeded.
  void Check(Status status, std::string_view call, int32_t code = FP_REFUSED) const;
  Handle* HandleOn(void* stream);

 private:
  plugin::SharedLibrary library_{{"libMIOpen.so.1"}, "/opt/rocm/lib"};
  Owned<Handle> handle_{nullptr, FP_MIOPEN(*this, miopenDestroy)};
  void* stream_ = nullptr;
};

class Descriptors {
 public:
  Descriptors(const Session& session, const fp_problem& problem);
  Descriptors(const Session& session, const fp_problem& problem, Type type);

  // The name of this direction's function: "Immediate" gives "miopenConvolutionForwardImmediate".
  std::string FunctionName(std::string_view ending) const;
  // Which of x, w and y is this direction's first input, second input or output.
  size_t RoleAt(size_t argument) const;
  Tensor* At(size_t argument) const { return tensors_[RoleAt(argument)].get(); }
  Convolution* convolution() const { return convolution_.get(); }

 private:
  size_t direction_;
  std::array<Owned<Tensor>, 3> tensors_;  // x, w and y
  Owned<Convolution> convolution_;
};

}  // namespace firstpick::miopen
