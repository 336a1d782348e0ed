#include "backends/hip/runtime.h"

#include <dlfcn.h>

#include <array>
#include <string_view>

#include "backends/hip/rocm_folders.h"

namespace firstpick::hip {
namespace {

using plugin::Failure;

class AmdRuntime : public Runtime {
 public:
  AmdRuntime(const SharedLibrary& library, int ordinal) : Runtime(library, Platform::kAmd), ordinal_(ordinal) {
    constexpr int kMultiprocessorCount = 63;
    library.Bind(error_text_, "hipGetErrorString");
    library.Bind(get_device_, "hipGetDevice");
    library.Bind(set_device_, "hipSetDevice");
    Start(ordinal);
    description_.units = Attribute(kMultiprocessorCount, ordinal);
    description_.architecture = ReadArchitecture(library);

    int (*get_version)(int*) = nullptr;
    library.Bind(get_version, "hipRuntimeGetVersion");
    int version = 0;
    Check(get_version(&version), "read HIP's version");
    description_.runtime =
        "HIP " + std::to_string(version / 10'000'000) + "." + std::to_string(version / 100'000 % 100);
  }

  void AllowSharedBytes(void* /*function*/, uint32_t /*bytes*/) const override {}

 private:
  // Only hipDeviceProp_t has it, at a place that depends on the version: after the name, as the text "gfx...".
  std::string ReadArchitecture(const SharedLibrary& library) const {
    constexpr size_t kAfterNameAndUuid = 272;
    int (*get_properties)(void*, int) = nullptr;
    const char* const since_rocm_6 = "hipGetDevicePropertiesR0600";
    library.Bind(get_properties, library.Has(since_rocm_6) ? since_rocm_6 : "hipGetDeviceProperties");
    alignas(16) std::array<char, 8192> properties{};
    Check(get_properties(properties.data(), ordinal_), "read the GPU's properties");
    const size_t start = std::string_view(properties.data(), properties.size()).find("gfx", kAfterNameAndUuid);
    if (start == std::string_view::npos) throw Failure(FP_UNAVAILABLE, "HIP does not name the GPU's architecture");
    return &properties[start];
  }

  std::string ErrorText(int result) const override { return error_text_(result); }

  intptr_t Enter() const noexcept override {
    int previous = ordinal_;
    get_device_(&previous);
    if (previous != ordinal_) set_device_(ordinal_);
    return previous;
  }

  void Leave(intptr_t previous) const noexcept override {
    if (previous != ordinal_) set_device_(static_cast<int>(previous));
  }

  int ordinal_;
  const char* (*error_text_)(int) = nullptr;
  int (*get_device_)(int*) = nullptr;
  int (*set_device_)(int) = nullptr;
};

// It works in the device's primary context, which is the one that the CUDA runtime allocates in.
class NvidiaRuntime : public Runtime {
 public:
  NvidiaRuntime(const SharedLibrary& library, int ordinal) : Runtime(library, Platform::kNvidia) {
    constexpr int kMultiprocessorCount = 16, kMajor = 75, kMinor = 76;
    library.Bind(error_text_, "cuGetErrorString");
    library.Bind(get_context_, "cuCtxGetCurrent");
    library.Bind(set_context_, "cuCtxSetCurrent");
    library.Bind(release_context_, "cuDevicePrimaryCtxRelease_v2");
    library.Bind(set_attribute_, "cuFuncSetAttribute");
    device_ = Start(ordinal);
    description_.units = Attribute(kMultiprocessorCount, device_);
    description_.architecture = "sm" + std::to_string(10 * Attribute(kMajor, device_) + Attribute(kMinor, device_));

    int (*get_version)(int*) = nullptr;
    library.Bind(get_version, "cuDriverGetVersion");
    int version = 0;
    Check(get_version(&version), "read CUDA's version");
    description_.runtime = "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version / 10 % 100);

    int (*retain_context)(intptr_t*, int) = nullptr;
    library.Bind(retain_context, "cuDevicePrimaryCtxRetain");
    Check(retain_context(&context_, device_), "make a context");
  }

  ~NvidiaRuntime() override { release_context_(device_); }

  void AllowSharedBytes(void* function, uint32_t bytes) const override {
    constexpr int kMaxDynamicSharedBytes = 8;
    Check(set_attribute_(function, kMaxDynamicSharedBytes, static_cast<int>(bytes)), "reserve shared memory");
  }

 private:
  std::string ErrorText(int result) const override {
    const char* text = nullptr;
    return error_text_(result, &text) == 0 ? text : "unknown error";
  }

  intptr_t Enter() const noexcept override {
    intptr_t previous = 0;
    get_context_(&previous);
    if (previous != context_) set_context_(context_);
    return previous;
  }

  // A thread that had no context keeps this one, as it does after a call to the CUDA runtime.
  void Leave(intptr_t previous) const noexcept override {
    if (previous != context_ && previous != 0) set_context_(previous);
  }

  int device_ = 0;
  intptr_t context_ = 0;
  int (*error_text_)(int, const char**) = nullptr;
  int (*get_context_)(intptr_t*) = nullptr;
  int (*set_context_)(intptr_t) = nullptr;
  int (*release_context_)(int) = nullptr;
  int (*set_attribute_)(void*, int, int) = nullptr;
};

}  // namespace

Calls::Calls(const SharedLibrary& library, Platform platform) {
  const auto bind = [&](auto& function, const char* amd, const char* nvidia) {
    library.Bind(function, platform == Platform::kAmd ? amd : nvidia);
  };
  bind(init, "hipInit", "cuInit");
  bind(device_count, "hipGetDeviceCount", "cuDeviceGetCount");
  bind(device_get, "hipDeviceGet", "cuDeviceGet");
  bind(device_name, "hipDeviceGetName", "cuDeviceGetName");
  bind(device_memory, "hipDeviceTotalMem", "cuDeviceTotalMem_v2");
  bind(device_attribute, "hipDeviceGetAttribute", "cuDeviceGetAttribute");
  bind(allocate, "hipMalloc", "cuMemAlloc_v2");
  bind(release, "hipFree", "cuMemFree_v2");
  bind(copy_to_device, "hipMemcpyHtoD", "cuMemcpyHtoD_v2");
  bind(copy_to_host, "hipMemcpyDtoH", "cuMemcpyDtoH_v2");
  bind(copy_within, "hipMemcpyDtoD", "cuMemcpyDtoD_v2");
  bind(fill, "hipMemsetD8", "cuMemsetD8_v2");
  bind(module_load, "hipModuleLoadData", "cuModuleLoadData");
  bind(module_unload, "hipModuleUnload", "cuModuleUnload");
  bind(module_function, "hipModuleGetFunction", "cuModuleGetFunction");
  bind(launch, "hipModuleLaunchKernel", "cuLaunchKernel");
  bind(stream_wait, "hipStreamSynchronize", "cuStreamSynchronize");
  bind(event_create, "hipEventCreateWithFlags", "cuEventCreate");
  bind(event_destroy, "hipEventDestroy", "cuEventDestroy_v2");
  bind(event_record, "hipEventRecord", "cuEventRecord");
  bind(event_wait, "hipEventSynchronize", "cuEventSynchronize");
  bind(event_elapsed, "hipEventElapsedTime", "cuEventElapsedTime");
}

SharedLibrary LoadAmdRuntime() {
  // A distribution's HIP 5 must not hide a ROCm that lies outside the loader's path, unless it is already in use.
  try {
    if (dlopen("libamdhip64.so.5", RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
      return {{"libamdhip64.so.7", "libamdhip64.so.6"}, plugin::RocmFolders()};
    }
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the next attempt names every version
  }
  return {{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}, plugin::RocmFolders()};
}

SharedLibrary LoadNvidiaDriver() { return {{"libcuda.so.1"}, {"/usr/local/nvidia/lib64"}}; }

std::unique_ptr<Runtime> Runtime::Open(int ordinal) {
  std::string reasons;
  try {
    return std::make_unique<AmdRuntime>(LoadAmdRuntime(), ordinal);
  } catch (const Failure& failure) {
    reasons.append("AMD: ").append(failure.what());
  }
  try {
    return std::make_unique<NvidiaRuntime>(LoadNvidiaDriver(), ordinal);
  } catch (const Failure& failure) {
    reasons.append("; NVIDIA: ").append(failure.what());
  }
  throw Failure(FP_UNAVAILABLE, "no GPU for HIP (" + reasons + ")");
}

int Runtime::Start(int ordinal) {
  Check(calls_.init(0), "find a GPU");
  int count = 0, device = 0;
  Check(calls_.device_count(&count), "find a GPU");
  if (ordinal < 0 || ordinal >= count) {
    throw Failure(FP_UNAVAILABLE, "there is no GPU " + std::to_string(ordinal) + " among " + std::to_string(count));
  }
  Check(calls_.device_get(&device, ordinal), "open the GPU");
  std::array<char, 256> name{};
  Check(calls_.device_name(name.data(), name.size() - 1, device), "read the GPU's name");
  size_t bytes = 0;
  Check(calls_.device_memory(&bytes, device), "read the GPU's memory size");
  description_.product = name.data();
  description_.memory_bytes = static_cast<int64_t>(bytes);
  return device;
}

int Runtime::Attribute(int attribute, int device) const {
  int value = 0;
  Check(calls_.device_attribute(&value, attribute, device), "read the GPU's properties");
  return value;
}

void Runtime::Fail(int result, const char* action) const {
  constexpr int kOutOfMemory = 2;  // on both platforms
  throw Failure(result == kOutOfMemory ? FP_NO_MEMORY : FP_FAILED,
                "cannot " + std::string(action) + ": " + ErrorText(result) + " (error " + std::to_string(result) + ")");
}

}  // namespace firstpick::hip
