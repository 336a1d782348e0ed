// A plugin for tests, which poses as an MI300X, or as device 90 an MI210, with the host's memory. It runs the miopen
// catalogue as the HIP plugin does.
// Its native solvers are one FP32 GEMM without transposes, with the fault that the solver's name or configuration
// states.
#include <optional>

#include "backends/cpu/host_device.h"
#include "backends/hip/miopen/miopen.h"

namespace firstpick {
namespace {

using plugin::Failure;

class FaultyGemm final : public cpu::HostPlan {
 public:
  FaultyGemm(const fp_problem& problem, const fp_solver& solver)
      : p_(problem),
        fault_(solver.config && *solver.config ? solver.config : solver.name),
        workspace_bytes_(solver.workspace_bytes) {}

  void Run(const fp_buffers& buffers) override {
    if (fault_ == "Crashes") throw Failure(FP_FAILED, "the launch failed");
    auto* const x = static_cast<float*>(buffers.x);
    const auto* const w = static_cast<const float*>(buffers.w);
    auto* const y = static_cast<float*>(buffers.y);
    const int64_t elements = p_.gemm_m * p_.gemm_n;
    for (int64_t i = 0; i < elements; ++i) {
      if (fault_ == "SkipsAnElement" && i == elements / 3) continue;
      float sum = fault_ == "AddsToOutput" ? y[i] : 0;
      const int64_t terms = p_.gemm_k - (fault_ == "DropsATerm" && i == elements - 1 ? 1 : 0);
      for (int64_t k = 0; k < terms; ++k) sum += x[i / p_.gemm_n * p_.gemm_k + k] * w[k * p_.gemm_n + i % p_.gemm_n];
      y[i] = sum;
    }
    if (fault_ == "WritesBefore") y[-1] = 0;
    if (fault_ == "WritesBeyond") y[elements] = 0;
    if (fault_ == "ReadsBeyond") y[0] += 0 * x[p_.gemm_m * p_.gemm_k];
    if (fault_ == "TrustsWorkspace") y[0] += 0 * *static_cast<float*>(buffers.workspace);
    if (fault_ == "OverrunsWorkspace") static_cast<char*>(buffers.workspace)[workspace_bytes_] = 0;
    if (fault_ == "SpoilsInput") x[0] = y[0] = 9;
  }

 private:
  fp_problem p_;
  std::string fault_;
  int64_t workspace_bytes_;
};

class MiopenPlan final : public cpu::HostPlan {
 public:
  explicit MiopenPlan(std::function<void(const fp_buffers&)> run) : run_(std::move(run)) {}
  void Run(const fp_buffers& buffers) override { run_(buffers); }

 private:
  std::function<void(const fp_buffers&)> run_;
};

class FaultyDevice final : public cpu::HostDevice {
 public:
  explicit FaultyDevice(bool is_mi210) {
    if (is_mi210) description_.architecture = "gfx90a";
  }

  const plugin::Description& description() const override { return description_; }

  void Require(std::string_view catalogue) override {
    if (catalogue == "miopen" && !miopen_) miopen_.emplace(description_.architecture);
  }

  void Examine(const fp_problem& problem, const fp_solver& solver, fp_solver_info& info) override {
    Require(solver.catalogue);
    if (solver.catalogue == std::string_view("miopen")) miopen_->Examine(problem, solver, info);
  }

  std::unique_ptr<plugin::Plan> Prepare(const fp_problem& problem, const fp_solver& solver) override {
    if (solver.catalogue == std::string_view("miopen"))
      return std::make_unique<MiopenPlan>(miopen_->Prepare(problem, solver));
    if (solver.name == std::string_view("Refuses")) throw Failure(FP_REFUSED, "not this one");
    return std::make_unique<FaultyGemm>(problem, solver);
  }

 private:
  plugin::Description description_ = {"gfx942:sramecc+:xnack-", "AMD Instinct MI300X", "none", 304, int64_t{1} << 30};
  std::optional<miopen::Library> miopen_;
};

}  // namespace

std::unique_ptr<plugin::Device> plugin::Open(const fp_options& options) {
  if (options.ordinal != 0 && options.ordinal != 90) throw Failure(FP_UNAVAILABLE, "there is no such GPU");
  return std::make_unique<FaultyDevice>(options.ordinal == 90);
}

}  // namespace firstpick
