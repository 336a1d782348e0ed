// The interface between firstpick and a backend plugin, in C. docs/own-kernels.md describes it.
//
// A plugin exports one function, firstpick_backend. Structs start with their size and grow only at the end, so a
// reader uses the fields that both sides know, and takes the rest for zero. Any other change raises FP_ABI_VERSION.
#ifndef FIRSTPICK_BACKENDS_ABI_BACKEND_H_
#define FIRSTPICK_BACKENDS_ABI_BACKEND_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): this is C.

#define FP_ABI_VERSION 1

// What a call returns.
enum {
  FP_OK = 0,
  FP_UNAVAILABLE = 1,  // no runtime, driver or device
  FP_REFUSED = 2,      // this solver cannot take this problem here; another may
  FP_NO_MEMORY = 3,
  FP_FAILED = 4,
};
enum { FP_CONVOLUTION = 0, FP_GEMM = 1, FP_MIXED_GEMM = 2 };
enum { FP_FORWARD = 0, FP_BACKWARD_DATA = 1, FP_BACKWARD_WEIGHTS = 2 };
enum { FP_FP32 = 0, FP_FP16 = 1, FP_BF16 = 2 };
// Only in FP_MIXED_GEMM. FP8 is E4M3 and BF8 is E5M2, in OCP's formats or in those of MI300.
enum { FP_INT8 = 3, FP_INT32 = 4, FP_FP8 = 7, FP_BF8 = 8, FP_FP8_FNUZ = 9, FP_BF8_FNUZ = 10 };
enum { FP_NCHW = 0, FP_NHWC = 1 };  // and NCDHW, NDHWC
enum { FP_TO_DEVICE = 0, FP_TO_HOST = 1, FP_WITHIN_DEVICE = 2 };

// The caller's; a call that fails writes a sentence here, ended by a zero byte.
typedef struct fp_error {
  size_t size;
  char message[2048];
} fp_error;

// Tensors are packed. Sizes describe the forward pass whatever the direction: x is its input, w its filter and y its
// output. Triples are depth, height, width; in 2D the depths, their stride and their dilation are 1 and their pad 0.
//
// A GEMM is `batch` row-major products y[m][n] = x[m][k] w[k][n], where a transposed x is stored as [k][m] and a
// transposed w as [n][k]. The fields of the other operation are 0.
//
// A mixed GEMM has a type for each tensor, and y[m][n] = y_scale * (x_scale[m] * w_scale[n] * sum + bias[n]). Sums are
// at least as precise as FP32, and exact for a y of INT32; those of two FP8 inputs may be as rough as FP16 unless y is
// FP32. A y of 8 bits is rounded to the nearest finite value.
typedef struct fp_problem {
  size_t size;
  int32_t operation;
  int32_t type;  // of all three tensors; in a mixed GEMM, of x
  int32_t direction;
  int32_t dims;
  int32_t x_layout, w_layout, y_layout;
  int32_t tf32;  // whether FP32 products may be rounded to TF32
  int64_t n, c, k, groups;
  int64_t in[3], filter[3], out[3], pad[3], stride[3], dilation[3];
  int64_t gemm_m, gemm_n, gemm_k, gemm_batch;
  int32_t transpose_a, transpose_b;
  // Later additions, for FP_MIXED_GEMM.
  int32_t w_type, y_type, bias_type, has_bias;
  int64_t x_scales, w_scales, y_scales;  // how many floats: 0, 1, or else gemm_m for x and gemm_n for w
} fp_problem;

typedef struct fp_solver {
  size_t size;
  const char* catalogue;  // "native" or "miopen"
  const char* name;
  int64_t id;
  int64_t workspace_bytes;  // what every run will be given; a solver that needs more is refused
  // Later additions. An older host's struct ends before them.
  const char* config;  // the values of its parameters, as in "64,2"; null or empty for none
} fp_solver;

// What the library behind a catalogue says of a solver on one problem. The host fills it with what the rules say.
typedef struct fp_solver_info {
  size_t size;
  int64_t workspace_bytes;
  // How it rounds beyond the problem's type, which verification allows for. 0 where it does not.
  int32_t operand_bits;  // the significant bits that it keeps of each input
  int64_t rounded_sums;  // how often it adds to a result that is already rounded to the problem's type
} fp_solver_info;

// Device addresses. A run writes y (forward, GEMM), x (backward data) or w (backward weights), and the workspace.
typedef struct fp_buffers {
  size_t size;
  void* x;
  void* w;
  void* y;
  void* workspace;  // null when the solver's workspace_bytes is 0
  void* stream;     // the runtime's own handle; null for the plugin's
  // Later additions, for FP_MIXED_GEMM. Null where the problem has none.
  void* bias;
  void* x_scale;
  void* w_scale;
  void* y_scale;
} fp_buffers;

typedef struct fp_options {
  size_t size;
  int32_t ordinal;           // which of the runtime's devices
  const char* cache_folder;  // exists, and is for compiled code; null for none
  void* native_context;      // where the runtime has contexts: the one that owns the caller's buffers; or null
  void* native_device;       // with native_context, in place of the ordinal
} fp_options;

// Its texts live as long as the device.
typedef struct fp_device_info {
  size_t size;
  const char* architecture;  // "gfx942:sramecc+:xnack-", "sm90", "pvc", "cpu"
  const char* product;       // the runtime's name for it
  const char* runtime;       // with its version, "HIP 6.3"
  int64_t units;
  int64_t memory_bytes;
} fp_device_info;

typedef struct fp_device fp_device;
typedef struct fp_plan fp_plan;  // a solver made ready for one problem

// Calls on one device come from one thread at a time. Plans and memory are freed before their device is closed.
typedef struct fp_backend {
  size_t size;
  uint32_t abi_version;

  int32_t (*open)(const fp_options* options, fp_device** device, fp_device_info* info, fp_error* error);
  void (*close)(fp_device* device);
  // FP_OK if solvers of the catalogue can run on this device.
  int32_t (*offers)(fp_device* device, const char* catalogue, fp_error* error);

  // Memory is aligned to 256 bytes. `copy` and `fill` follow the work on the plugin's stream, and have finished when
  // they return.
  int32_t (*allocate)(fp_device* device, size_t bytes, void** address, fp_error* error);
  void (*release)(fp_device* device, void* address);
  int32_t (*copy)(fp_device* device, int32_t way, void* to, const void* from, size_t bytes, fp_error* error);
  int32_t (*fill)(fp_device* device, void* to, uint8_t value, size_t bytes, fp_error* error);

  // Does everything that does not depend on the buffers, compilation included.
  int32_t (*prepare)(fp_device* device, const fp_problem* problem, const fp_solver* solver, fp_plan** plan,
                     fp_error* error);
  void (*discard)(fp_plan* plan);
  // Queues one run on the stream, and need not wait for it.
  int32_t (*run)(fp_plan* plan, const fp_buffers* buffers, fp_error* error);
  // Runs `count` times, waits, and gives the device's time for each run.
  int32_t (*time)(fp_plan* plan, const fp_buffers* buffers, int32_t count, double* milliseconds, fp_error* error);
  int32_t (*wait)(fp_device* device, void* stream, fp_error* error);

  // Later additions. Each may be null, and an older plugin's table ends before them.

  // The version of the installed library that runs the catalogue, as in "3.5.1", or null if there is none. The text
  // lives as long as the device.
  int32_t (*library_version)(fp_device* device, const char* catalogue, const char** version, fp_error* error);
  // FP_REFUSED if that library does not offer the solver for the problem. The host asks before `prepare`.
  int32_t (*examine)(fp_device* device, const fp_problem* problem, const fp_solver* solver, fp_solver_info* info,
                     fp_error* error);
  // Bit 1 << FP_MIXED_GEMM, if the plugin knows that operation. The host sends it to no other.
  uint64_t later_operations;
} fp_backend;

// NOLINTEND(modernize-use-using)

// The table lives as long as the plugin is loaded.
__attribute__((visibility("default"))) const fp_backend* firstpick_backend(void);

#ifdef __cplusplus
}
#endif

#endif  // FIRSTPICK_BACKENDS_ABI_BACKEND_H_
