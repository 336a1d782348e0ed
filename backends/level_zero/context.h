// A Level Zero GPU with its context, and ownership of the runtime's handles.
#pragma once

#include <level_zero/ze_api.h>

#include <memory>
#include <string>
#include <string_view>

#include "backends/abi/plugin.h"

namespace firstpick::level_zero {

// Throws plugin::Failure unless the call succeeded.
void Check(ze_result_t result, std::string_view call, int32_t code = FP_FAILED);
#define FP_ZE(call, ...) ::firstpick::level_zero::Check(call(__VA_ARGS__), #call)

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, ze_result_t (*)(Handle)>;

// A zeroed descriptor.
template <typename Descriptor>
Descriptor Typed(ze_structure_type_t type) {
  Descriptor descriptor{};
  descriptor.stype = type;
  return descriptor;
}

struct Context {
  // The caller's context and device if the options have them; else a new context on the GPU of that ordinal.
  explicit Context(const fp_options& options);

  // The ordinal of a group of queues that run kernels.
  uint32_t ComputeGroup() const;

  ze_device_handle_t device = nullptr;
  ze_context_handle_t handle = nullptr;
  ze_device_properties_t properties = Typed<ze_device_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  plugin::Description description;

 private:
  Owned<ze_context_handle_t> owned_{nullptr, zeContextDestroy};
};

}  // namespace firstpick::level_zero
