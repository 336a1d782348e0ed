// What MIGraphX needs of the stand-in beyond no_gpu.c. Its own kernels are neither compiled nor launched.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <stdlib.h>

hipError_t hipMemcpyAsync(void* to, const void* from, size_t n, hipMemcpyKind kind, hipStream_t s) {
  return hipMemcpy(to, from, n, kind);
}
hipError_t hipStreamWaitEvent(hipStream_t s, hipEvent_t e, unsigned flags) { return hipSuccess; }
hipError_t hipHostRegister(void* p, size_t bytes, unsigned flags) { return hipSuccess; }
hipError_t hipHostUnregister(void* p) { return hipSuccess; }
hipError_t hipHostGetDevicePointer(void** device, void* host, unsigned flags) {
  *device = host;
  return hipSuccess;
}

int hipblasLtCreate(void** handle) { return *handle = NULL, 0; }
int hipblasLtMatmulPreferenceCreate(void** preference) { return *preference = NULL, 0; }
int hipblasLtMatmulPreferenceSetAttribute(void) { return 0; }
