// A kernel library of three FP32 GEMMs for one CPU core, as the backend `tiny`. It needs only one header of firstpick.

#define _POSIX_C_SOURCE 200809L

#include <firstpick/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kLanes = 8 };

typedef void kernel(const fp_problem* p, const float* restrict x, const float* restrict w, float* restrict y,
                    float* restrict workspace);

// Takes any size, but strides through w.
static void dots(const fp_problem* p, const float* restrict x, const float* restrict w, float* restrict y,
                 float* restrict workspace) {
  for (int64_t i = 0; i < p->gemm_m; ++i) {
    for (int64_t j = 0; j < p->gemm_n; ++j) {
      float sum = 0;
      for (int64_t l = 0; l < p->gemm_k; ++l) sum += x[i * p->gemm_k + l] * w[l * p->gemm_n + j];
      y[i * p->gemm_n + j] = sum;
    }
  }
}

// Adds whole rows of w, which suits a wide y.
static void rows(const fp_problem* p, const float* restrict x, const float* restrict w, float* restrict y,
                 float* restrict workspace) {
  memset(y, 0, (size_t)(p->gemm_m * p->gemm_n) * sizeof *y);
  for (int64_t i = 0; i < p->gemm_m; ++i, y += p->gemm_n) {
    for (int64_t l = 0; l < p->gemm_k; ++l) {
      const float factor = x[i * p->gemm_k + l];
      for (int64_t j = 0; j < p->gemm_n; j += kLanes) {
        for (int lane = 0; lane < kLanes; ++lane) y[j + lane] += factor * w[l * p->gemm_n + j + lane];
      }
    }
  }
}

// Transposes w first, which pays when x has many rows.
static void packed(const fp_problem* p, const float* restrict x, const float* restrict w, float* restrict y,
                   float* restrict workspace) {
  const int64_t n = p->gemm_n, k = p->gemm_k;
  for (int64_t l = 0; l < k; ++l) {
    for (int64_t j = 0; j < n; ++j) workspace[j * k + l] = w[l * n + j];
  }
  for (int64_t i = 0; i < p->gemm_m; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      float sums[kLanes] = {0};
      for (int64_t l = 0; l < k; l += kLanes) {
        for (int lane = 0; lane < kLanes; ++lane) sums[lane] += x[i * k + l + lane] * workspace[j * k + l + lane];
      }
      y[i * n + j] = 0;
      for (int lane = 0; lane < kLanes; ++lane) y[i * n + j] += sums[lane];
    }
  }
}

// The rest is the table. The host's memory stands for a device's, and there is no stream to wait for.

struct fp_device {
  char unused;
};

struct fp_plan {
  fp_problem problem;
  kernel* run;
};

static int32_t fail(int32_t code, const char* message, fp_error* error) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return code;
}

static int32_t open_device(const fp_options* options, fp_device** device, fp_device_info* info, fp_error* error) {
  static fp_device only;
  if (options->ordinal != 0) return fail(FP_UNAVAILABLE, "there is one device", error);
  *device = &only;
  info->architecture = "cpu";
  info->product = "one core";
  info->runtime = "tiny 1";
  info->units = 1;
  info->memory_bytes = INT64_C(1) << 32;
  return FP_OK;
}

static void close_device(fp_device* device) {}

static int32_t offers(fp_device* device, const char* catalogue, fp_error* error) {
  return strcmp(catalogue, "tiny") == 0 ? FP_OK : fail(FP_UNAVAILABLE, "it runs only --catalog tiny", error);
}

static int32_t allocate(fp_device* device, size_t bytes, void** address, fp_error* error) {
  return posix_memalign(address, 256, bytes) == 0 ? FP_OK : fail(FP_NO_MEMORY, "out of memory", error);
}

static void release(fp_device* device, void* address) { free(address); }

static int32_t copy(fp_device* device, int32_t way, void* to, const void* from, size_t bytes, fp_error* error) {
  memcpy(to, from, bytes);
  return FP_OK;
}

static int32_t fill(fp_device* device, void* to, uint8_t value, size_t bytes, fp_error* error) {
  memset(to, value, bytes);
  return FP_OK;
}

// Only problems that the solver's rule admits come here.
static int32_t prepare(fp_device* device, const fp_problem* problem, const fp_solver* solver, fp_plan** plan,
                       fp_error* error) {
  static kernel* const kById[] = {NULL, dots, rows, packed};
  if (solver->id < 1 || solver->id > 3) return fail(FP_REFUSED, "there is no such kernel", error);
  *plan = malloc(sizeof **plan);
  if (*plan == NULL) return fail(FP_NO_MEMORY, "out of memory", error);
  **plan = (fp_plan){*problem, kById[solver->id]};
  return FP_OK;
}

static void discard(fp_plan* plan) { free(plan); }

static int32_t run(fp_plan* plan, const fp_buffers* buffers, fp_error* error) {
  plan->run(&plan->problem, buffers->x, buffers->w, buffers->y, buffers->workspace);
  return FP_OK;
}

static int32_t time_runs(fp_plan* plan, const fp_buffers* buffers, int32_t count, double* milliseconds,
                         fp_error* error) {
  for (int32_t i = 0; i < count; ++i) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(plan, buffers, error);
    clock_gettime(CLOCK_MONOTONIC, &end);
    milliseconds[i] = (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) / 1e6;
  }
  return FP_OK;
}

static int32_t wait_for(fp_device* device, void* stream, fp_error* error) { return FP_OK; }

const fp_backend* firstpick_backend(void) {
  static const fp_backend table = {.size = sizeof table,
                                   .abi_version = FP_ABI_VERSION,
                                   .open = open_device,
                                   .close = close_device,
                                   .offers = offers,
                                   .allocate = allocate,
                                   .release = release,
                                   .copy = copy,
                                   .fill = fill,
                                   .prepare = prepare,
                                   .discard = discard,
                                   .run = run,
                                   .time = time_runs,
                                   .wait = wait_for};
  return &table;
}
