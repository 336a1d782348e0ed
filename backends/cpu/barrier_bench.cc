// What one work-item pays at a barrier, beside the two calls of swapcontext that the C library would need for it.
#include <benchmark/benchmark.h>
#include <ucontext.h>

#include <vector>

#include "backends/cpu/grid.h"
#include "backends/kernels/plan.h"

namespace firstpick::cpu {
namespace {

constexpr int kBarriers = 64;
constexpr int kWaits = kBarriers * kernels::kBlockThreads;

void OnlyBarriers(void* const* /*addresses*/, const void* /*arguments*/) {
  for (int i = 0; i < kBarriers; ++i) Barrier();
}

void Ours(benchmark::State& state) {
  GridRunner runner(1);
  while (state.KeepRunningBatch(kWaits)) runner.Run({.kernel = OnlyBarriers, .blocks = 1});
}
BENCHMARK(Ours);

void Swapcontext(benchmark::State& state) {
  static ucontext_t scheduler, item;
  std::vector<char> stack(size_t{1} << 16);
  getcontext(&item);
  item.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  const auto wait_for_ever = [] {
    while (true) swapcontext(&item, &scheduler);
  };
  makecontext(&item, wait_for_ever, 0);
  while (state.KeepRunning()) swapcontext(&scheduler, &item);
}
BENCHMARK(Swapcontext);

}  // namespace
}  // namespace firstpick::cpu

BENCHMARK_MAIN();
