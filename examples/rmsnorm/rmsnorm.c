// Usage: rmsnorm rmsnorm.yaml STORE COLUMNS. Runs the fastest of three RMSNorms, and remembers which that is.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "firstpick/firstpick_c.h"

enum { kRows = 64, kMostColumns = 4096 };
static float x[kRows][kMostColumns], y[kRows][kMostColumns];
static firstpick_error error;

static float scale(const float* in, int n) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += in[i] * in[i];
  return 1 / sqrtf(sum / (float)n);
}

static void plain(const float* in, float* out, int n) {
  const float factor = scale(in, n);
  for (int i = 0; i < n; ++i) out[i] = in[i] * factor;
}

static void unrolled(const float* in, float* out, int n) {
  float sums[4] = {0};
  for (int i = 0; i < n; i += 4) {
    for (int j = 0; j < 4; ++j) sums[j] += in[i + j] * in[i + j];
  }
  const float factor = 1 / sqrtf((sums[0] + sums[1] + sums[2] + sums[3]) / (float)n);
  for (int i = 0; i < n; ++i) out[i] = in[i] * factor;
}

static void naive(const float* in, float* out, int n) {
  for (int i = 0; i < n; ++i) out[i] = in[i] * scale(in, n);
}

static double run_ms(size_t kernel, int columns) {
  static void (*const kernels[])(const float*, float*, int) = {plain, unrolled, naive};
  const clock_t start = clock();
  for (int row = 0; row < kRows; ++row) kernels[kernel](x[row], y[row], columns);
  return 1000.0 * (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void check(firstpick_status status) {
  if (status == FIRSTPICK_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(status);
}

int main(int count, char** arguments) {
  const int columns = count == 4 ? atoi(arguments[3]) : 0;
  if (columns < 1 || columns > kMostColumns) return 2;
  for (int i = 0; i < kRows * columns; ++i) x[i / columns][i % columns] = 3;

  const char* const rules[] = {arguments[1], NULL};
  const firstpick_options options = {.size = sizeof options, .device = "cpu", .rule_folders = rules};
  const firstpick_candidate kernels[] = {
      {.size = sizeof kernels[0], .name = "plain"}, {.name = "unrolled"}, {.name = "naive"}};
  char key[64];
  snprintf(key, sizeof key, "rmsnorm:%dx%d-FP32", kRows, columns);
  firstpick_handle* handle;
  firstpick_problem* problem;
  firstpick_store* store;
  firstpick_selector* selector;
  check(firstpick_create(&options, &handle, &error));
  check(firstpick_parse_problem(key, &problem, &error));
  check(firstpick_open_store(arguments[2], &store, &error));
  const firstpick_task task = {
      .size = sizeof task, .candidate_count = 3, .candidates = kernels, .handle = handle, .problem = problem};
  check(firstpick_create_selector(store, &task, &selector, &error));

  for (int64_t trial; check(firstpick_get_trial(selector, &trial, &error)), trial >= 0;) {
    printf("timing %s\n", kernels[trial].name);
    check(firstpick_report_time(selector, (size_t)trial, run_ms((size_t)trial, columns), &error));
  }
  size_t pick;
  check(firstpick_get_pick(selector, &pick, &error));
  run_ms(pick, columns);
  printf("%s gives %.3f\n", kernels[pick].name, y[0][0]);

  firstpick_destroy_selector(selector);
  firstpick_destroy_store(store);
  firstpick_destroy_problem(problem);
  firstpick_destroy(handle);
  return 0;
}
