// A Level Zero driver for tests, which the real loader loads. It poses as a PVC and runs SPIR-V on PoCL.
//
// Commands finish before their call returns. What would be a race or a hang on a GPU is an error here: a command that
// follows another without a barrier, a signal to an event that was not reset, a wait for one that nothing signals.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <string>

// The loader's handles are pointers to these.
struct _ze_driver_handle_t {};
struct _ze_device_handle_t {};
struct _ze_context_handle_t {
  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::map<const char*, size_t, std::greater<>> allocations;
};
struct _ze_command_list_handle_t {
  ze_context_handle_t context = nullptr;
  bool needs_barrier = false;
};
struct _ze_event_pool_handle_t {
  ze_event_pool_desc_t descriptor;
};
struct _ze_event_handle_t {
  bool has_timestamps = false;
  bool signalled = false;
  ze_kernel_timestamp_data_t stamps{};
};
struct _ze_module_handle_t {
  ze_context_handle_t context = nullptr;
  cl_program program = nullptr;
  std::string bitcode;
};
struct _ze_module_build_log_handle_t {
  std::string text;
};
struct _ze_kernel_handle_t {
  ze_context_handle_t context = nullptr;
  cl_kernel kernel = nullptr;
  size_t group_size = 0;
};

namespace {

constexpr ze_result_t kOk = ZE_RESULT_SUCCESS;
constexpr uint64_t kNanosecondsPerTick = 80;
constexpr uint64_t kMemoryBytes = uint64_t{1} << 30;

ze_result_t Require(bool condition) { return condition ? kOk : ZE_RESULT_ERROR_INVALID_ARGUMENT; }

template <typename Object>
ze_result_t Destroy(Object* object) {
  delete object;
  return kOk;
}

template <typename Object>
ze_result_t ListOne(uint32_t* count, Object** out) {
  static Object only;
  *count = 1;
  if (out != nullptr) *out = &only;
  return kOk;
}

// The clock wraps at 32 bits, as on the real card.
uint64_t Ticks() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<uint32_t>(static_cast<uint64_t>(now.count()) / kNanosecondsPerTick);
}

cl_device_id FindPocl() {
  std::array<cl_platform_id, 8> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms) {
    if (platform != nullptr && clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) == CL_SUCCESS) break;
  }
  return device;
}

ze_result_t CreateContext(ze_driver_handle_t /*driver*/, const ze_context_desc_t* /*descriptor*/,
                          ze_context_handle_t* out) {
  cl_device_id device = FindPocl();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  if (context == nullptr) return ZE_RESULT_ERROR_DEVICE_LOST;
  *out = new _ze_context_handle_t{
      device, context, clCreateCommandQueueWithProperties(context, device, nullptr, nullptr), {}};
  return kOk;
}

bool IsAllocated(ze_context_handle_t context, const void* address) {
  const auto block = context->allocations.lower_bound(static_cast<const char*>(address));
  return block != context->allocations.end() && address < block->first + block->second;
}

// Runs one command of a list, and signals its event.
template <typename Command>
ze_result_t Execute(ze_command_list_handle_t list, ze_event_handle_t signal, const Command& command) {
  if (list->needs_barrier || (signal != nullptr && signal->signalled))
    return ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT;
  list->needs_barrier = true;
  const uint64_t start = Ticks();
  const bool done = command();
  if (signal != nullptr) *signal = {signal->has_timestamps, true, {start, Ticks()}};
  return Require(done);
}

// PoCL takes SPIR 1.2 bitcode, which serves as this driver's native format. Empty on failure.
std::string BitcodeOf(const std::string& spirv) {
  const char* const folder = std::getenv("TEST_TMPDIR");
  const std::string stem = std::string(folder != nullptr ? folder : "/tmp") + "/module" + std::to_string(getpid());
  std::ofstream(stem + ".spv", std::ios::binary) << spirv;
  const std::string command = "llvm-spirv-15 -r --spirv-target-env=CL1.2 '" + stem + ".spv' -o '" + stem + ".bc'";
  if (std::system(command.c_str()) != 0) return "";
  std::ifstream file(stem + ".bc", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

ze_result_t CreateModule(ze_context_handle_t context, ze_device_handle_t /*device*/, const ze_module_desc_t* descriptor,
                         ze_module_handle_t* out, ze_module_build_log_handle_t* log) {
  const std::string input(reinterpret_cast<const char*>(descriptor->pInputModule), descriptor->inputSize);
  const std::string bitcode = descriptor->format == ZE_MODULE_FORMAT_NATIVE ? input : BitcodeOf(input);
  const size_t size = bitcode.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(bitcode.data());
  const bool needs_intel = bitcode.find("intel_") != std::string::npos;
  cl_program program =
      needs_intel ? nullptr
                  : clCreateProgramWithBinary(context->context, 1, &context->device, &size, &bytes, nullptr, nullptr);
  const bool built = program != nullptr &&
                     clBuildProgram(program, 0, nullptr, "-x spir -spir-std=1.2", nullptr, nullptr) == CL_SUCCESS;
  if (log != nullptr) *log = new _ze_module_build_log_handle_t{built ? "" : "PoCL cannot build this module"};
  if (!built) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  *out = new _ze_module_handle_t{context, program, bitcode};
  return kOk;
}

ze_result_t CopyOut(const std::string& text, size_t size, size_t* size_out, void* out) {
  if (out != nullptr && *size_out < size) return ZE_RESULT_ERROR_INVALID_SIZE;
  if (out != nullptr) std::memcpy(out, text.c_str(), size);
  *size_out = size;
  return kOk;
}

}  // namespace

// The loader wants a function for every table. empty_tables.sh supplies those that are not here.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t /*version*/, ze_global_dditable_t* table) {
  table->pfnInit = [](ze_init_flags_t) { return kOk; };
  return kOk;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t /*version*/, ze_driver_dditable_t* table) {
  table->pfnGet = ListOne;
  table->pfnGetProperties = [](auto, ze_driver_properties_t* properties) {
    properties->driverVersion = 1;
    return Require(properties->stype == ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
  };
  return kOk;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t /*version*/, ze_device_dditable_t* table) {
  table->pfnGet = [](auto, uint32_t* count, ze_device_handle_t* out) { return ListOne(count, out); };
  table->pfnGetProperties = [](auto, ze_device_properties_t* properties) {
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->vendorId = 0x8086;
    properties->deviceId = 0x0BDA;
    properties->numSlices = 4;
    properties->numSubslicesPerSlice = 16;
    properties->numEUsPerSubslice = 8;
    if (auto* const engines = static_cast<ze_eu_count_ext_t*>(properties->pNext)) engines->numTotalEUs = 56 * 8;
    properties->maxMemAllocSize = kMemoryBytes;
    properties->timerResolution = kNanosecondsPerTick;
    properties->kernelTimestampValidBits = 32;
    std::snprintf(properties->name, sizeof properties->name, "test driver on PoCL");
    return Require(properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
  };
  table->pfnGetMemoryProperties = [](auto, uint32_t* count, ze_device_memory_properties_t* out) {
    *count = 1;
    if (out != nullptr) out->totalSize = kMemoryBytes;
    return kOk;
  };
  table->pfnGetCommandQueueGroupProperties = [](auto, uint32_t* count, ze_command_queue_group_properties_t* out) {
    *count = 2;
    if (out != nullptr) out[0].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (out != nullptr) out[1].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
    return kOk;
  };
  return kOk;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t /*version*/, ze_context_dditable_t* table) {
  table->pfnCreate = CreateContext;
  table->pfnDestroy = [](ze_context_handle_t context) {
    clReleaseCommandQueue(context->queue);
    clReleaseContext(context->context);
    return Destroy(context);
  };
  return kOk;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t /*version*/, ze_mem_dditable_t* table) {
  table->pfnAllocDevice = [](ze_context_handle_t context, auto, size_t bytes, size_t, auto, void** out) {
    *out = bytes <= kMemoryBytes ? clSVMAlloc(context->context, CL_MEM_READ_WRITE, bytes, 0) : nullptr;
    if (*out == nullptr) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    context->allocations[static_cast<char*>(*out)] = bytes;
    return kOk;
  };
  table->pfnFree = [](ze_context_handle_t context, void* address) {
    clSVMFree(context->context, address);
    return Require(context->allocations.erase(static_cast<char*>(address)) == 1);
  };
  return kOk;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t /*version*/, ze_command_list_dditable_t* table) {
  table->pfnCreateImmediate = [](auto context, auto, const ze_command_queue_desc_t* queue,
                                 ze_command_list_handle_t* out) {
    *out = new _ze_command_list_handle_t{context};
    return Require(queue->ordinal == 1);
  };
  table->pfnDestroy = Destroy;
  table->pfnAppendBarrier = [](ze_command_list_handle_t list, ze_event_handle_t signal, auto, auto) {
    list->needs_barrier = false;
    const ze_result_t result = Execute(list, signal, [] { return true; });
    list->needs_barrier = false;
    return result;
  };
  table->pfnAppendMemoryCopy = [](auto list, void* to, const void* from, size_t bytes, auto signal, auto, auto) {
    return Execute(list, signal, [=] { return std::memcpy(to, from, bytes) != nullptr; });
  };
  table->pfnAppendMemoryFill = [](auto list, void* to, const void* pattern, size_t pattern_bytes, size_t bytes,
                                  auto signal, auto, auto) {
    return Execute(list, signal, [=] {
      return pattern_bytes == 1 && std::memset(to, *static_cast<const uint8_t*>(pattern), bytes) != nullptr;
    });
  };
  table->pfnAppendLaunchKernel = [](auto list, ze_kernel_handle_t kernel, const ze_group_count_t* groups, auto signal,
                                    auto, auto) {
    return Execute(list, signal, [=] {
      const size_t items = kernel->group_size * groups->groupCountX * groups->groupCountY * groups->groupCountZ;
      return clEnqueueNDRangeKernel(list->context->queue, kernel->kernel, 1, nullptr, &items, &kernel->group_size, 0,
                                    nullptr, nullptr) == CL_SUCCESS &&
             clFinish(list->context->queue) == CL_SUCCESS;
    });
  };
  return kOk;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t /*version*/, ze_event_pool_dditable_t* table) {
  table->pfnCreate = [](auto, const ze_event_pool_desc_t* descriptor, auto, auto, ze_event_pool_handle_t* out) {
    *out = new _ze_event_pool_handle_t{*descriptor};
    return Require((descriptor->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) != 0);
  };
  table->pfnDestroy = Destroy;
  return kOk;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t /*version*/, ze_event_dditable_t* table) {
  table->pfnCreate = [](ze_event_pool_handle_t pool, const ze_event_desc_t* descriptor, ze_event_handle_t* out) {
    *out = new _ze_event_handle_t{(pool->descriptor.flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP) != 0};
    return Require(descriptor->index < pool->descriptor.count);
  };
  table->pfnDestroy = Destroy;
  table->pfnHostSynchronize = [](ze_event_handle_t event, uint64_t) {
    return event->signalled ? kOk : ZE_RESULT_NOT_READY;
  };
  table->pfnHostReset = [](ze_event_handle_t event) {
    event->signalled = false;
    return kOk;
  };
  table->pfnQueryKernelTimestamp = [](ze_event_handle_t event, ze_kernel_timestamp_result_t* out) {
    *out = {event->stamps, event->stamps};
    return event->signalled ? Require(event->has_timestamps) : ZE_RESULT_NOT_READY;
  };
  return kOk;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t /*version*/, ze_module_dditable_t* table) {
  table->pfnCreate = CreateModule;
  table->pfnDestroy = [](ze_module_handle_t module) {
    clReleaseProgram(module->program);
    return Destroy(module);
  };
  table->pfnGetNativeBinary = [](ze_module_handle_t module, size_t* size, uint8_t* out) {
    return CopyOut(module->bitcode, module->bitcode.size(), size, out);
  };
  return kOk;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t /*version*/, ze_module_build_log_dditable_t* table) {
  table->pfnDestroy = Destroy;
  table->pfnGetString = [](ze_module_build_log_handle_t log, size_t* size, char* out) {
    return CopyOut(log->text, log->text.size() + 1, size, out);
  };
  return kOk;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t /*version*/, ze_kernel_dditable_t* table) {
  table->pfnCreate = [](ze_module_handle_t module, const ze_kernel_desc_t* descriptor, ze_kernel_handle_t* out) {
    cl_kernel kernel = clCreateKernel(module->program, descriptor->pKernelName, nullptr);
    if (kernel == nullptr) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    *out = new _ze_kernel_handle_t{module->context, kernel};
    return kOk;
  };
  table->pfnDestroy = [](ze_kernel_handle_t kernel) {
    clReleaseKernel(kernel->kernel);
    return Destroy(kernel);
  };
  table->pfnSetGroupSize = [](ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
    kernel->group_size = x;
    return Require(y == 1 && z == 1);
  };
  table->pfnSetArgumentValue = [](ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
    void* address = nullptr;
    if (size == sizeof address) std::memcpy(static_cast<void*>(&address), value, size);
    return Require(CL_SUCCESS == (IsAllocated(kernel->context, address)
                                      ? clSetKernelArgSVMPointer(kernel->kernel, index, address)
                                      : clSetKernelArg(kernel->kernel, index, size, value)));
  };
  return kOk;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
