// The dialect: what lets one source compile as HIP (for AMD, and through NVRTC), as OpenCL C 1.2 and as C++.
//
// It includes no header and uses only the compilers' built-ins. Tensors hold `Element`, chosen by TYPE, and sums are
// `float`. A C++ host defines KERNEL, SHARED, THREAD, BLOCK, BLOCKS and BARRIER before it includes a program.

#define FP32 0
#define FP16 1
#define BF16 2
#define THREADS 256
#define UNROLL _Pragma("unroll")
#define UNROLL_BY_4 _Pragma("unroll 4")
#define UNROLL_BY_16 _Pragma("unroll 16")

#if defined(__OPENCL_C_VERSION__)

#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define SHARED __local
#define LOCAL __local
#define THREAD ((int)get_local_id(0))
#define BLOCK ((int)get_group_id(0))
#define BLOCKS ((int)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

#elif defined(__CUDA_ARCH__)

#define KERNEL extern "C" __global__ __launch_bounds__(THREADS, RESIDENT_BLOCKS) void
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define THREAD ((int)threadIdx.x)
#define BLOCK ((int)blockIdx.x)
#define BLOCKS ((int)gridDim.x)
#define BARRIER() __syncthreads()
#ifndef RESIDENT_BLOCKS
#define RESIDENT_BLOCKS 2
#endif

#elif defined(__HIP__)

#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(THREADS, THREADS))) void
#define FUNCTION static inline __attribute__((device, always_inline))
#define GLOBAL
#define LOCAL
#define SHARED __attribute__((shared))
#define THREAD ((int)__builtin_amdgcn_workitem_id_x())
#define BLOCK ((int)__builtin_amdgcn_workgroup_id_x())
#define BLOCKS ((int)(__builtin_amdgcn_grid_size_x() / THREADS))
#define BARRIER()                                          \
  do {                                                     \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); \
  } while (0)

#else

#define FUNCTION static inline
#define GLOBAL
#define LOCAL
#undef UNROLL
#undef UNROLL_BY_4
#undef UNROLL_BY_16
#define UNROLL
#define UNROLL_BY_4
#define UNROLL_BY_16

#endif

// Every kernel does this before it touches global memory. On Hopper it is launched while the one before it still runs, and here waits for it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define FOLLOW() asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory")
#else
#define FOLLOW() (void)0
#endif

#define ALIGNED __attribute__((aligned(16)))

// Whether a run can go to shared memory without passing through registers. A test on the CPU may emulate that.
#if defined(__CUDA_ARCH__)
#define BACKGROUND_COPIES 1
#elif !defined(BACKGROUND_COPIES)
#define BACKGROUND_COPIES 0
#endif

// For a kernel that needs Intel's matrix unit, or too many registers for a wider wave.
#if defined(__OPENCL_C_VERSION__)
#define WAVE_SIZE __attribute__((intel_reqd_sub_group_size(16)))
#else
#define WAVE_SIZE
#endif

// Visits 0 to count - 1 with the whole grid, however many blocks it has.
#define FOR_EACH(index, count) \
  for (long index = (long)BLOCK * THREADS + THREAD; index < (count); index += (long)BLOCKS * THREADS)

typedef union {
  float real;
  unsigned bits;
} Word;

#if TYPE == FP32

typedef float Element;
FUNCTION float Widen(Element value) { return value; }
FUNCTION Element Narrow(float value) { return value; }

#elif TYPE == BF16

typedef unsigned short Element;
FUNCTION float Widen(Element value) {
  Word word;
  word.bits = (unsigned)value << 16;
  return word.real;
}
FUNCTION Element Narrow(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  Element result;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
#else
  Word word;
  word.real = value;
  if (value != value) return 0x7FFF;
  return (Element)((word.bits + 0x7FFF + (word.bits >> 16 & 1)) >> 16);  // to nearest, ties to even
#endif
}

#elif defined(__OPENCL_C_VERSION__)

typedef unsigned short Element;
FUNCTION float Widen(Element value) { return vload_half(0, (const __private half*)&value); }
FUNCTION Element Narrow(float value) {
  Element result;
  vstore_half_rte(value, 0, (__private half*)&result);
  return result;
}

#elif defined(__CUDA_ARCH__)

typedef unsigned short Element;
FUNCTION float Widen(Element value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value));
  return result;
}
FUNCTION Element Narrow(float value) {
  Element result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
}

#else

typedef unsigned short Element;
FUNCTION float Widen(Element value) { return (float)__builtin_bit_cast(_Float16, value); }
FUNCTION Element Narrow(float value) { return __builtin_bit_cast(Element, (_Float16)value); }

#endif

// The i-th of the elements that some words hold.
FUNCTION float WidenFromWords(const unsigned* words, int i) {
  Word word;
  word.bits = words[TYPE == FP32 ? i : i / 2];
#if TYPE == FP16 && defined(__CUDA_ARCH__)
  Element halves[2];
  asm("mov.b32 {%0, %1}, %2;" : "=h"(halves[0]), "=h"(halves[1]) : "r"(word.bits));
  return Widen(halves[i % 2]);
#elif TYPE == FP16
  return Widen((Element)(word.bits >> i % 2 * 16));
#else
  if (TYPE == BF16) word.bits = i % 2 == 0 ? word.bits << 16 : word.bits & 0xFFFF0000;
  return word.real;
#endif
}

FUNCTION int Least(int a, int b) { return a < b ? a : b; }

// Runs of elements, aligned so that one instruction reads or writes them.
typedef struct __attribute__((aligned(4 * sizeof(Element)))) {
  Element at[4];
} Four;

typedef struct ALIGNED {
  Element at[8];
} Chunk;

typedef struct ALIGNED {
  float at[4];
} FourFloats;

#if defined(__HIP__)
typedef unsigned FourWords __attribute__((ext_vector_type(4)));  // an array that is only copied stays in memory
#else
typedef unsigned FourWords[4];
#endif

// Sixteen bytes of any type.
typedef struct ALIGNED {
  FourWords words;
} Run;
