// What the library's Run adds to a bare launch of the same kernel on the same buffers, through HIP.
// Usage: launch_overhead PLUGIN_FOLDER
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

#include "backends/hip/kernel_store.h"
#include "engine/base/status.h"
#include "firstpick/runner.h"

namespace firstpick {
namespace {

constexpr int64_t kSize = 8;
constexpr const char* kSolver = "GemmSkinny";

// Alternates between the two, and prints each one's median time for `burst` launches and a wait, over `burst`.
void Compare(const char* title, int burst, const std::array<std::function<void()>, 2>& launches,
             const std::function<void()>& wait) {
  constexpr size_t kRounds = 501;
  std::array<std::vector<double>, 2> times;
  for (size_t i = 0; i < 2 * kRounds; ++i) {
    const auto start = std::chrono::steady_clock::now();
    for (int j = 0; j < burst; ++j) launches[i % 2]();
    wait();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    times[i % 2].push_back(elapsed.count() / burst);
  }
  for (std::vector<double>& series : times) std::ranges::sort(series);
  const double bare = times[0][kRounds / 2], ours = times[1][kRounds / 2];
  std::printf("%-24s bare %6.2f us   Run %6.2f us   added %+.2f us\n", title, bare, ours, ours - bare);
}

kernels::Launch BareLaunch() {
  fp_problem problem{};
  problem.operation = FP_GEMM;
  problem.gemm_m = problem.gemm_n = problem.gemm_k = kSize;
  problem.gemm_batch = 1;
  return kernels::MakePlan(problem, {sizeof(fp_solver), "native", kSolver, 0, 0, ""}).launches.at(0);
}

absl::Status Measure(const char* plugin_folder) {
  FP_ASSIGN_OR_RETURN(Runner runner, Runner::Create({.name = "hip", .plugin_path = {plugin_folder}}));
  FP_ASSIGN_OR_RETURN(const Pick pick, runner.PrepareSolver(Gemm{kSize, kSize, kSize}, kSolver));
  constexpr int64_t kBytes = 4 * kSize * kSize;
  FP_ASSIGN_OR_RETURN(const DeviceMemory memory, runner.backend().Allocate(3 * kBytes));
  Buffers buffers = {.x = memory.get(), .w = memory.get() + kBytes, .y = memory.get() + 2 * kBytes};

  const std::unique_ptr<hip::Runtime> runtime = hip::Runtime::Open(0);
  const hip::Runtime::Scope scope(*runtime);
  hip::KernelStore store(*runtime, nullptr);
  kernels::Launch launch = BareLaunch();
  void* const function = store.FunctionOf(launch);
  std::array<void*, 4> arguments = {static_cast<void*>(&buffers.x), static_cast<void*>(&buffers.w),
                                    static_cast<void*>(&buffers.y), launch.arguments.data()};
  const auto bare = [&] {
    runtime->Check(runtime->calls().launch(function, launch.blocks, 1, 1, kernels::kBlockThreads, 1, 1, 0, nullptr,
                                           arguments.data(), nullptr),
                   "launch");
  };
  absl::Status status;
  const auto run = [&] { status.Update(pick.plan->Run(buffers)); };
  const auto wait = [&] { runtime->Check(runtime->calls().stream_wait(nullptr), "wait"); };
  std::printf("%s, %s\n", runtime->description().product.c_str(), runtime->description().runtime.c_str());
  Compare("one launch and a wait", 1, {bare, run}, wait);
  Compare("each of 100 in a row", 100, {bare, run}, wait);
  return status;
}

}  // namespace
}  // namespace firstpick

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? firstpick::Measure(argv[1]) : absl::InvalidArgumentError("usage: launch_overhead PLUGIN_FOLDER");
  if (!status.ok()) std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
