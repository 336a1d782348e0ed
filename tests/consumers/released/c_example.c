// The C interface from end to end: list the solvers of a convolution, compile the best and run it on the CPU.

#include <stdio.h>
#include <stdlib.h>

#include "firstpick/firstpick_c.h"

static firstpick_error error;

static void check(firstpick_status status) {
  if (status == FIRSTPICK_OK) return;
  fprintf(stderr, "%s\n", error.message);
  exit(status);
}

int main(void) {
  const firstpick_options options = {.size = sizeof options, .backend = "cpu"};
  firstpick_handle* handle;
  check(firstpick_create(&options, &handle, &error));

  // Sums each 3x3 window of a 4x4 image.
  const firstpick_convolution layer = {.size = sizeof layer, .n = 1, .c = 1, .k = 1, .in = {4, 4}, .filter = {3, 3}};
  firstpick_problem* problem;
  check(firstpick_create_convolution(&layer, &problem, &error));

  firstpick_solution best[3] = {{.size = sizeof best[0]}};
  size_t count;
  check(firstpick_get_solutions(handle, problem, NULL, 3, &count, best, &error));
  printf("firstpick %s\n", firstpick_version());
  for (size_t i = 0; i < count; ++i) printf("%s: %g ms\n", best[i].solver, best[i].time_ms);

  firstpick_plan* plan;
  firstpick_solution pick = {.size = sizeof pick};
  check(firstpick_compile(handle, problem, NULL, NULL, &plan, &error));
  check(firstpick_get_plan_solution(plan, &pick, &error));

  _Alignas(16) float x[16], w[9], y[4];
  for (int i = 0; i < 16; ++i) x[i] = (float)i;
  for (int i = 0; i < 9; ++i) w[i] = 1;
  void* const workspace = malloc((size_t)pick.workspace_bytes);
  const firstpick_buffers buffers = {
      .size = sizeof buffers, .x = x, .w = w, .y = y, .workspace = workspace, .workspace_bytes = pick.workspace_bytes};
  check(firstpick_run(plan, &buffers, &error));
  check(firstpick_wait(handle, NULL, &error));
  printf("%s gives %g %g %g %g\n", pick.solver, y[0], y[1], y[2], y[3]);

  free(workspace);
  firstpick_destroy_plan(plan);
  firstpick_destroy_problem(problem);
  firstpick_destroy(handle);
  return 0;
}
