// The HIP calls that firstpick's own plugin binds, and MIOpen does not.
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <string.h>

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  *device = ordinal;
  return hipSuccess;
}
#if HIP_VERSION_MAJOR >= 7
typedef const void* Source;
#else
typedef void* Source;
#endif
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, Source from, size_t n) { return hipMemcpy(to, from, n, hipMemcpyDefault); }
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t n) { return hipMemcpy(to, from, n, hipMemcpyDefault); }
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t n) { return hipMemcpyDtoH(to, from, n); }
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t n) {
  memset(to, value, n);
  return hipSuccess;
}
hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared, hipStream_t stream, void** arguments, void** extra) {
  return hipErrorNotSupported;
}
