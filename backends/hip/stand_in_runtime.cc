// A stand-in for libamdhip64 with two GPUs, written against HIP's own headers so that its signatures, constants and
// structs are the real ones. It checks its arguments and keeps a log. Kernels do not run, and "compiled code" is the
// source.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

struct ihipModule_t {
  std::string source;
};
struct ihipEvent_t {
  int launches = -1;
};
struct _hiprtcProgram {
  std::string source;
};

namespace {

constexpr size_t kMemoryBytes = size_t{1} << 30;
constexpr char kCompilerLog[] = "error: no such target";

struct State {
  std::string log;
  int device = 0;
  int launches = 0;
};

State& Gpu() {
  static State state;
  return state;
}

hipError_t Require(bool condition) { return condition ? hipSuccess : hipErrorInvalidValue; }

template <typename Value, typename Given>
hipError_t Give(Value* out, Given value) {
  *out = value;
  return hipSuccess;
}

hipError_t Copy(void* to, const void* from, size_t bytes) { return Require(std::memcpy(to, from, bytes) != nullptr); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

void TakeStandInLog(std::string* log) { *log = std::exchange(Gpu().log, {}); }

hipError_t hipInit(unsigned flags) { return Require(flags == 0); }
hipError_t hipRuntimeGetVersion(int* version) { return Give(version, 70'112'345); }
const char* hipGetErrorString(hipError_t error) { return error == hipErrorOutOfMemory ? "out of memory" : "invalid"; }
hipError_t hipGetDeviceCount(int* count) { return Give(count, 2); }
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) { return Give(device, ordinal); }
hipError_t hipGetDevice(int* device) { return Give(device, Gpu().device); }
hipError_t hipSetDevice(int device) { return Give(&Gpu().device, device); }
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) { return Give(bytes, kMemoryBytes); }
hipError_t hipDeviceGetName(char* name, int length, hipDevice_t) {
  return Require(std::strncpy(name, "Stand-in gfx", static_cast<size_t>(length)) != nullptr);
}
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int) {
  return attribute == hipDeviceAttributeMultiprocessorCount ? Give(value, 304) : hipErrorInvalidValue;
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  *properties = {};
  std::strcpy(properties->gcnArchName, device == 0 ? "gfx942:sramecc+:xnack-" : "gfx1030");
  return hipDeviceGetName(properties->name, sizeof properties->name, device);
}

hipError_t hipMalloc(void** address, size_t bytes) {
  return bytes > kMemoryBytes ? hipErrorOutOfMemory : Require(posix_memalign(address, 256, bytes) == 0);
}
hipError_t hipFree(void* address) {
  std::free(address);
  return hipSuccess;
}
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void* from, size_t bytes) { return Copy(to, from, bytes); }
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) { return Copy(to, from, bytes); }
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) { return Copy(to, from, bytes); }
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t bytes) {
  return Require(std::memset(to, value, bytes) != nullptr);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* code) {
  return Give(module, new ihipModule_t{static_cast<const char*>(code)});
}
hipError_t hipModuleUnload(hipModule_t module) {
  delete module;
  return hipSuccess;
}
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  // The ways in which the programs declare a kernel.
  for (const auto& [before, after] : {std::pair("KERNEL ", "("), {"KERNEL ", " "}, {") void ", "("}}) {
    const size_t at = module->source.find(before + std::string(name) + after);
    if (at == std::string::npos) continue;
    return Give(function, reinterpret_cast<hipFunction_t>(&module->source[at + std::strlen(before)]));
  }
  return hipErrorNotFound;
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned, hipStream_t stream,
                                 void** arguments, void** extra) {
  const char* const name = reinterpret_cast<const char*>(function);
  Gpu().log.append(name, std::strcspn(name, " (")).append(" on GPU " + std::to_string(Gpu().device));
  Gpu().log += stream == nullptr ? "; " : " and a stream; ";
  ++Gpu().launches;
  return Require(grid_x > 0 && uint64_t{grid_x} * block_x <= UINT32_MAX && grid_y * grid_z * block_y * block_z == 1 &&
                 arguments != nullptr && extra == nullptr);
}

// Each launch takes a millisecond.
hipError_t hipStreamSynchronize(hipStream_t) { return hipSuccess; }
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  return flags == hipEventDefault ? Give(event, new ihipEvent_t) : hipErrorInvalidValue;
}
hipError_t hipEventDestroy(hipEvent_t event) {
  delete event;
  return hipSuccess;
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t) { return Give(&event->launches, Gpu().launches); }
hipError_t hipEventSynchronize(hipEvent_t event) { return Require(event->launches >= 0); }
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  *milliseconds = static_cast<float>(stop->launches - start->launches);
  return Require(start->launches >= 0 && stop->launches >= 0);
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char*, int, const char**,
                                 const char**) {
  *program = new _hiprtcProgram{source};
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  delete *program;
  return HIPRTC_SUCCESS;
}
// The second GPU has no matrix units.
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int, const char** options) {
  Gpu().log.append("compile ").append(options[0]) += "; ";
  const bool fails = Gpu().device == 1 && program->source.find("MultiplyFragment(") != std::string::npos;
  return fails ? HIPRTC_ERROR_COMPILATION : HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram, size_t* size) {
  *size = sizeof kCompilerLog;
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram, char* log) {
  std::memcpy(log, kCompilerLog, sizeof kCompilerLog);
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  *size = program->source.size() + 1;
  return HIPRTC_SUCCESS;
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  std::memcpy(code, program->source.c_str(), program->source.size() + 1);
  return HIPRTC_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
