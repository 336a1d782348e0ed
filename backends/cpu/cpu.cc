// The CPU backend: the native catalogue's portable kernels, compiled as C++.
#include <sched.h>
#include <unistd.h>

#include "backends/cpu/grid.h"
#include "backends/cpu/host_device.h"
#include "backends/kernels/plan.h"

namespace firstpick::cpu {
namespace {

using plugin::Failure;

class CpuPlan final : public HostPlan {
 public:
  CpuPlan(GridRunner& runner, kernels::Plan plan) : runner_(runner), plan_(std::move(plan)) {
    for (const kernels::Launch& launch : plan_.launches) {
      kernels_.push_back(FindKernel(launch.ProgramName(), launch.kernel));
      if (kernels_.back() == nullptr) throw Failure(FP_REFUSED, "the program " + launch.ProgramName() + " needs a GPU");
    }
  }

  void Run(const fp_buffers& buffers) override {
    plan_.Check(buffers);
    for (size_t i = 0; i < kernels_.size(); ++i) {
      const kernels::Launch& launch = plan_.launches[i];
      const auto& [a, b, out] = launch.addresses;
      const std::array addresses = {a.In(buffers), b.In(buffers), out.In(buffers)};
      runner_.Run({kernels_[i], addresses.data(), launch.arguments.data(), static_cast<int>(launch.blocks)});
    }
  }

 private:
  GridRunner& runner_;
  kernels::Plan plan_;
  std::vector<Kernel> kernels_;
};

int UsableThreads() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

class CpuDevice final : public HostDevice {
 public:
  const plugin::Description& description() const override { return description_; }

  void Require(std::string_view catalogue) override {
    if (catalogue != "native") throw Failure(FP_UNAVAILABLE, "it has only the native kernels");
  }

  std::unique_ptr<plugin::Plan> Prepare(const fp_problem& problem, const fp_solver& solver) override {
    Require(solver.catalogue);
    return std::make_unique<CpuPlan>(runner_, kernels::MakePlan(problem, solver));
  }

 private:
  plugin::Description description_ = {.architecture = "cpu",
                                      .product = "host processor",
                                      .runtime = "threads",
                                      .units = UsableThreads(),
                                      .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
  GridRunner runner_{static_cast<int>(description_.units)};
};

}  // namespace
}  // namespace firstpick::cpu

std::unique_ptr<firstpick::plugin::Device> firstpick::plugin::Open(const fp_options& options) {
  if (options.ordinal != 0) throw Failure(FP_UNAVAILABLE, "the CPU is device 0, and there is no other");
  return std::make_unique<cpu::CpuDevice>();
}
