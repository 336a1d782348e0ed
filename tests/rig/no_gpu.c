// Stands in for the HIP runtime, rocBLAS and rocRAND under a real libMIOpen. Kernels are loaded but compute nothing.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <malloc.h>

#include "settings.h"

static __thread int current_device;
static __thread double clock_ms;

// A variable that describes devices has a comma-separated value for each. Its last value serves the remaining ones.
static const char* OfDevice(const char* variable, const char* usual, int device) {
  const char* value = Setting(variable, usual);
  for (; device > 0 && strchr(value, ','); --device) value = strchr(value, ',') + 1;
  return value;
}
static const char* Arch(int device) { return OfDevice("RIG_ARCH", "gfx942:sramecc+:xnack-", device); }
static int Units(int device) { return atoi(OfDevice("RIG_UNITS", "304", device)); }
static size_t Bytes(int device) { return (size_t)atoi(OfDevice("RIG_GIB", "192", device)) << 30; }
static int Wave(int device) { return strncmp(Arch(device), "gfx1", 4) == 0 ? 32 : 64; }

static int is_capturing;
static hipStream_t captured_stream;
static __thread hipStreamCaptureMode capture_mode;

// A real runtime discards the graph that it was capturing. The tests' own work is on the null stream.
static hipError_t Wait(void) {
  if (!is_capturing || (captured_stream && capture_mode == hipStreamCaptureModeRelaxed)) return hipSuccess;
  fputs("rig: waited for the device during a stream capture\n", stderr);
  abort();
}

// From 0.02 to 2 ms, and the same for a name and a seed in every process.
static double RandomMs(const char* kernel, const char* seed) {
  unsigned short state[3] = {atoi(seed), 0, 0};
  for (; *kernel; ++kernel) state[0] += *kernel, nrand48(state);
  double ms = 0.02;
  for (long steps = nrand48(state) % 464; steps > 0; --steps) ms *= 1.01;
  return ms;
}

static int Launch(const char* kernel) {
  if (IsListed("RIG_FAIL_LAUNCH", kernel)) return Trace("refuse", kernel), hipErrorInvalidConfiguration;
  double ms = getenv("RIG_SEED") ? RandomMs(kernel, getenv("RIG_SEED")) : 0.1, listed;
  char part[64];
  int used;
  for (const char* p = Setting("RIG_MS", ""); sscanf(p, "%63[^=]=%lf%n", part, &listed, &used) == 2;
       p += used + (p[used] == ',')) {
    if (strstr(kernel, part)) ms = listed;
  }
  Trace("launch", kernel);
  if (getenv("RIG_SEED") && getenv("RIG_TRACE")) fprintf(stderr, "took %f\n", ms);
  clock_ms += ms;
  return 0;
}

hipError_t hipInit(unsigned flags) { return hipSuccess; }
hipError_t hipGetDeviceCount(int* count) {
  *count = 1;
  for (const char* p = Arch(0); *p; ++p) *count += *p == ',';
  return hipSuccess;
}
hipError_t hipGetDevice(int* device) {
  *device = current_device;
  return hipSuccess;
}
hipError_t hipSetDevice(int device) {
  current_device = device;
  return hipSuccess;
}
hipError_t hipRuntimeGetVersion(int* version) {
  *version = getenv("RIG_HIP") ? atoi(getenv("RIG_HIP")) : HIP_VERSION;
  return hipSuccess;
}
const char* hipGetErrorString(hipError_t error) { return "not in the stand-in"; }
hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  snprintf(name, size, "stand-in");
  return hipSuccess;
}
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  *bytes = Bytes(device);
  return hipSuccess;
}
hipError_t hipMemGetInfo(size_t* available, size_t* total) {
  *available = *total = Bytes(current_device);
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* p, int device) {
  *p = (hipDeviceProp_t){.multiProcessorCount = Units(device),
                         .totalGlobalMem = Bytes(device),
                         .warpSize = Wave(device),
                         .sharedMemPerBlock = 65536};
  sscanf(Arch(device), "%255[^,]", p->gcnArchName);
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  switch (attribute) {
    case hipDeviceAttributeMultiprocessorCount:
      *value = Units(device);
      break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      *value = 65536;
      break;
    case hipDeviceAttributeWarpSize:
      *value = Wave(device);
      break;
    case hipDeviceAttributeMaxGridDimX:
      *value = 2147483647;
      break;
    default:
      *value = 1;
  }
  return hipSuccess;
}

// Only a thread's latest allocations are known to be on the device, which is all that MIGraphX asks about.
enum { kRemembered = 64 };
static __thread const void* allocations[kRemembered];
static __thread unsigned allocation_count;

hipError_t hipMalloc(void** p, size_t bytes) {
  Wait();
  if (getenv("RIG_FULL")) return hipErrorOutOfMemory;
  allocations[allocation_count++ % kRemembered] = *p = calloc(1, bytes + 1);
  return *p ? hipSuccess : hipErrorOutOfMemory;
}
hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* p) {
  attributes->type = hipMemoryTypeHost;
  for (int i = 0; i < kRemembered; ++i) {
    if (allocations[i] == p) attributes->type = hipMemoryTypeDevice;
  }
  return hipSuccess;
}
hipError_t hipFree(void* p) {
  for (int i = 0; i < kRemembered; ++i) {
    if (allocations[i] == p) allocations[i] = NULL;
  }
  free(p);
  return hipSuccess;
}
hipError_t hipMemPtrGetInfo(void* p, size_t* bytes) {
  *bytes = malloc_usable_size(p);
  return hipSuccess;
}
hipError_t hipMemcpy(void* to, const void* from, size_t n, hipMemcpyKind kind) {
  memmove(to, from, n);
  return hipSuccess;
}
hipError_t hipMemcpyWithStream(void* to, const void* from, size_t n, hipMemcpyKind kind, hipStream_t s) {
  return hipMemcpy(to, from, n, kind);
}
hipError_t hipMemsetAsync(void* p, int value, size_t n, hipStream_t s) {
  memset(p, value, n);
  return hipSuccess;
}

hipError_t hipDeviceSynchronize(void) { return Wait(); }
hipError_t hipStreamCreate(hipStream_t* s) {
  *s = malloc(1);
  return hipSuccess;
}
hipError_t hipStreamCreateWithFlags(hipStream_t* s, unsigned flags) { return hipStreamCreate(s); }
hipError_t hipStreamDestroy(hipStream_t s) {
  free(s);
  return hipSuccess;
}
hipError_t hipStreamSynchronize(hipStream_t s) { return Wait(); }
hipError_t hipStreamIsCapturing(hipStream_t s, hipStreamCaptureStatus* status) {
  *status = is_capturing && s == captured_stream ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}
hipError_t hipStreamBeginCapture(hipStream_t s, hipStreamCaptureMode mode) {
  is_capturing = 1, captured_stream = s;
  return hipSuccess;
}
hipError_t hipStreamEndCapture(hipStream_t s, hipGraph_t* graph) {
  is_capturing = 0;
  return hipSuccess;
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  const hipStreamCaptureMode before = capture_mode;
  capture_mode = *mode, *mode = before;
  return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t* e) {
  *e = calloc(1, sizeof clock_ms);
  return hipSuccess;
}
hipError_t hipEventCreateWithFlags(hipEvent_t* e, unsigned flags) { return hipEventCreate(e); }
hipError_t hipEventDestroy(hipEvent_t e) {
  free(e);
  return hipSuccess;
}
hipError_t hipEventRecord(hipEvent_t e, hipStream_t s) {
  *(double*)e = clock_ms;
  return hipSuccess;
}
hipError_t hipEventQuery(hipEvent_t e) { return hipSuccess; }
hipError_t hipEventSynchronize(hipEvent_t e) { return Wait(); }
hipError_t hipEventElapsedTime(float* ms, hipEvent_t a, hipEvent_t b) {
  *ms = *(double*)b - *(double*)a;
  return hipSuccess;
}

hipError_t hipModuleLoad(hipModule_t* m, const char* path) {
  *m = malloc(1);
  return hipSuccess;
}
hipError_t hipModuleLoadData(hipModule_t* m, const void* image) {
  *m = malloc(1);
  return hipSuccess;
}
hipError_t hipModuleUnload(hipModule_t m) {
  free(m);
  return hipSuccess;
}
hipError_t hipModuleGetFunction(hipFunction_t* f, hipModule_t m, const char* name) {
  if (IsListed("RIG_FAIL_LOAD", name)) return Trace("refuse", name), hipErrorNotFound;
  *f = (hipFunction_t)strdup(name);
  return hipSuccess;
}
hipError_t hipExtModuleLaunchKernel(hipFunction_t f, unsigned gx, unsigned gy, unsigned gz, unsigned lx, unsigned ly,
                                    unsigned lz, size_t shared, hipStream_t s, void** arguments, void** extra,
                                    hipEvent_t start, hipEvent_t stop, unsigned flags) {
  if (start) hipEventRecord(start, s);
  const hipError_t error = Launch((const char*)f);
  if (error) return error;
  return stop ? hipEventRecord(stop, s) : hipSuccess;
}
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned gx, unsigned gy, unsigned gz, unsigned lx,
                                            unsigned ly, unsigned lz, unsigned shared, hipStream_t s,
                                            void** arguments) {
  return Launch((const char*)f);
}

int rocblas_create_handle(void** handle) {
  *handle = malloc(1);
  return 0;
}
int rocblas_destroy_handle(void* handle) {
  free(handle);
  return 0;
}
int rocblas_set_stream(void* handle, void* stream) { return 0; }
int rocblas_get_atomics_mode(void* handle, int* mode) {
  *mode = 1;
  return 0;
}
int rocblas_set_atomics_mode(void* handle, int mode) { return 0; }
int rocblas_gemm_ex(void) { return Launch("rocblas"); }
int rocblas_gemm_strided_batched_ex(void) { return Launch("rocblas"); }
