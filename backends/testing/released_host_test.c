// A host built from the released header runs one of today's plugins. Its structs are shorter than the plugin's, and
// what follows each of them is bytes that would be a bad address.
#include <dlfcn.h>
#include <firstpick/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fp_error error = {.size = sizeof error};

static void Require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s %s\n", what, error.message);
  exit(1);
}

static void* Hemmed(const void* value) {
  static _Alignas(16) char places[4][1024];
  static int used;
  return memcpy(memset(places[used++], 0xA5, sizeof *places), value, *(const size_t*)value);
}

int main(void) {
  void* const library = dlopen("backends/testing/libfirstpick_faulty.so", RTLD_NOW);
  Require(library != NULL, "load");
  const fp_backend* const table = ((const fp_backend* (*)(void))dlsym(library, "firstpick_backend"))();
  Require(table->abi_version == FP_ABI_VERSION && table->size > sizeof *table, "a longer table of the same version");

  fp_device* device;
  fp_device_info info = {.size = sizeof info};
  Require(table->open(Hemmed(&(fp_options){.size = sizeof(fp_options)}), &device, &info, &error) == FP_OK, "open");
  Require(info.size == sizeof info && info.units == 304, "the device's description");

  const fp_problem problem = {
      .size = sizeof problem, .operation = FP_GEMM, .gemm_m = 1, .gemm_n = 1, .gemm_k = 2, .gemm_batch = 1};
  const fp_solver solver = {.size = sizeof solver, .catalogue = "native", .name = "Right"};
  fp_plan* plan;
  Require(table->prepare(device, Hemmed(&problem), Hemmed(&solver), &plan, &error) == FP_OK, "prepare");
  _Alignas(16) float x[] = {2, 3}, w[] = {5, 7}, y[] = {0};
  const fp_buffers buffers = {.size = sizeof buffers, .x = x, .w = w, .y = y};
  Require(table->run(plan, Hemmed(&buffers), &error) == FP_OK && table->wait(device, NULL, &error) == FP_OK, "run");
  Require(y[0] == 31, "the product");
  table->discard(plan);
  table->close(device);
  return 0;
}
