// The Level Zero backend: the native catalogue's kernels as SPIR-V. A stream is a command list.
#include <vector>

#include "backends/kernels/plan.h"
#include "backends/level_zero/modules.h"
#include "backends/level_zero/queue.h"

namespace firstpick::level_zero {
namespace {

using plugin::Failure;

constexpr uint32_t kStructArgument = 3;

class LevelZeroPlan final : public plugin::Plan {
 public:
  LevelZeroPlan(const Queue& queue, Modules& modules, kernels::Plan plan) : queue_(queue), plan_(std::move(plan)) {
    for (const kernels::Launch& launch : plan_.launches) {
      auto descriptor = Typed<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
      descriptor.pKernelName = launch.kernel.c_str();
      ze_kernel_handle_t kernel = nullptr;
      FP_ZE(zeKernelCreate, modules.Get(launch.ProgramName()), &descriptor, &kernel);
      kernels_.emplace_back(kernel, zeKernelDestroy);
      FP_ZE(zeKernelSetGroupSize, kernel, kernels::kBlockThreads, 1, 1);
      FP_ZE(zeKernelSetArgumentValue, kernel, kStructArgument, launch.arguments.size(), launch.arguments.data());
    }
  }

  void Run(const fp_buffers& buffers) override { Append(buffers, nullptr, nullptr); }

  void Time(const fp_buffers& buffers, std::span<double> milliseconds) override {
    ze_event_handle_t first = queue_.first_stamp();
    ze_event_handle_t last = kernels_.size() > 1 ? queue_.last_stamp() : first;
    for (double& time : milliseconds) {
      Append(buffers, first, last);
      queue_.Wait(queue_.ListOf(buffers.stream));
      time = queue_.TakeMilliseconds(first, last);
    }
  }

 private:
  void Append(const fp_buffers& buffers, ze_event_handle_t first, ze_event_handle_t last) {
    plan_.Check(buffers);
    ze_command_list_handle_t list = queue_.ListOf(buffers.stream);
    AppendBarrier(list);
    for (size_t i = 0; i < kernels_.size(); ++i) {
      const kernels::Launch& launch = plan_.launches[i];
      for (uint32_t argument = 0; argument < kStructArgument; ++argument) {
        const void* const address = launch.addresses[argument].In(buffers);
        FP_ZE(zeKernelSetArgumentValue, kernels_[i].get(), argument, sizeof address,
              static_cast<const void*>(&address));
      }
      const ze_group_count_t groups = {launch.blocks, 1, 1};
      ze_event_handle_t stamp = i == 0 ? first : i + 1 == kernels_.size() ? last : nullptr;
      FP_ZE(zeCommandListAppendLaunchKernel, list, kernels_[i].get(), &groups, stamp, 0, nullptr);
      AppendBarrier(list);
    }
  }

  const Queue& queue_;
  kernels::Plan plan_;
  std::vector<Owned<ze_kernel_handle_t>> kernels_;
};

class LevelZeroDevice final : public plugin::Device {
 public:
  explicit LevelZeroDevice(const fp_options& options) : context_(options), modules_(context_, options.cache_folder) {}

  const plugin::Description& description() const override { return context_.description; }

  void Require(std::string_view catalogue) override {
    if (catalogue != "native") throw Failure(FP_UNAVAILABLE, "it has only the native kernels");
  }

  void* Allocate(size_t bytes) override {
    auto beyond_limit =
        Typed<ze_relaxed_allocation_limits_exp_desc_t>(ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    beyond_limit.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
    auto descriptor = Typed<ze_device_mem_alloc_desc_t>(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
    if (bytes > context_.properties.maxMemAllocSize) descriptor.pNext = &beyond_limit;
    void* address = nullptr;
    FP_ZE(zeMemAllocDevice, context_.handle, &descriptor, bytes, 256, context_.device, &address);
    return address;
  }

  void Release(void* address) noexcept override { zeMemFree(context_.handle, address); }

  void Copy(int32_t /*way*/, void* to, const void* from, size_t bytes) override {
    FP_ZE(zeCommandListAppendMemoryCopy, queue_.ListOf(nullptr), to, from, bytes, nullptr, 0, nullptr);
    Wait(nullptr);
  }

  void Fill(void* to, uint8_t value, size_t bytes) override {
    FP_ZE(zeCommandListAppendMemoryFill, queue_.ListOf(nullptr), to, &value, 1, bytes, nullptr, 0, nullptr);
    Wait(nullptr);
  }

  std::unique_ptr<plugin::Plan> Prepare(const fp_problem& problem, const fp_solver& solver) override {
    Require(solver.catalogue);
    return std::make_unique<LevelZeroPlan>(queue_, modules_, kernels::MakePlan(problem, solver));
  }

  void Wait(void* stream) override { queue_.Wait(queue_.ListOf(stream)); }

 private:
  Context context_;
  Modules modules_;
  Queue queue_{context_};
};

}  // namespace
}  // namespace firstpick::level_zero

std::unique_ptr<firstpick::plugin::Device> firstpick::plugin::Open(const fp_options& options) {
  return std::make_unique<level_zero::LevelZeroDevice>(options);
}
