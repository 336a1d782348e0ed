// The HIP plugin: native plans as module launches, and the miopen catalogue handed on to libMIOpen.
#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "backends/abi/plugin.h"
#include "backends/hip/hopper_launcher.h"
#include "backends/hip/kernel_store.h"
#include "backends/hip/miopen/miopen.h"
#include "backends/hip/runtime.h"
#include "backends/kernels/plan.h"

namespace firstpick::hip {
namespace {

using plugin::Failure;
using Enqueue = std::function<void(const fp_buffers&)>;
using MakeWay = std::function<void(size_t runs, void* stream)>;

constexpr size_t kNativeBatch = 10;  // runs between two events

Enqueue EnqueueNative(const Runtime& runtime, KernelStore& store, const std::optional<HopperLauncher>& hopper,
                      kernels::Plan plan) {
  std::vector<void*> functions;
  functions.reserve(plan.launches.size());
  for (const kernels::Launch& launch : plan.launches) functions.push_back(store.FunctionOf(launch));
  return [&runtime, hopper, plan = std::move(plan), functions](const fp_buffers& buffers) mutable {
    plan.Check(buffers);
    for (size_t i = 0; i < functions.size(); ++i) {
      kernels::Launch& launch = plan.launches[i];
      void* a = launch.addresses[0].In(buffers);
      void* b = launch.addresses[1].In(buffers);
      void* c = launch.addresses[2].In(buffers);
      if (hopper) {
        hopper->Launch(functions[i], launch, {a, b, c}, buffers);
        continue;
      }
      std::array<void*, 4> arguments = {static_cast<void*>(&a), static_cast<void*>(&b), static_cast<void*>(&c),
                                        launch.arguments.data()};
      runtime.Check(runtime.calls().launch(functions[i], launch.blocks, 1, 1, kernels::kBlockThreads, 1, 1, 0,
                                           buffers.stream, arguments.data(), nullptr),
                    "launch a kernel");
    }
  };
}

class HipPlan : public plugin::Plan {
 public:
  HipPlan(const Runtime& runtime, Enqueue enqueue, size_t longest_batch = 1, MakeWay make_way = {})
      : runtime_(runtime),
        enqueue_(std::move(enqueue)),
        longest_batch_(longest_batch),
        make_way_(std::move(make_way)) {}

  void Run(const fp_buffers& buffers) override {
    const Runtime::Scope scope(runtime_);
    enqueue_(buffers);
  }

  // The runs follow each other on the stream. An event costs as much as a short kernel, so it follows a batch of runs,
  // which share the batch's time.
  void Time(const fp_buffers& buffers, std::span<double> milliseconds) override {
    const Runtime::Scope scope(runtime_);
    const Calls& calls = runtime_.calls();
    std::vector<std::unique_ptr<void, int (*)(void*)>> events;
    const size_t batch = std::clamp<size_t>(milliseconds.size() / 3, 1, longest_batch_);
    const auto runs_in = [&](size_t index) {
      return milliseconds.subspan(index * batch, std::min(batch, milliseconds.size() - index * batch));
    };
    while (events.size() <= (milliseconds.size() + batch - 1) / batch) {
      void* event = nullptr;
      runtime_.Check(calls.event_create(&event, 0), "make an event");
      events.emplace_back(event, calls.event_destroy);
    }
    if (make_way_ && batch > 1) make_way_(milliseconds.size(), buffers.stream);
    for (size_t i = 0; i < events.size(); ++i) {
      for (size_t left = i > 0 ? runs_in(i - 1).size() : 0; left > 0; --left) enqueue_(buffers);
      runtime_.Check(calls.event_record(events[i].get(), buffers.stream), "record an event");
    }
    runtime_.Check(calls.event_wait(events.back().get()), "finish the kernels");
    for (size_t i = 0; i + 1 < events.size(); ++i) {
      float elapsed = 0;
      runtime_.Check(calls.event_elapsed(&elapsed, events[i].get(), events[i + 1].get()), "read an event");
      std::ranges::fill(runs_in(i), elapsed / static_cast<double>(runs_in(i).size()));
    }
  }

 private:
  const Runtime& runtime_;
  Enqueue enqueue_;
  size_t longest_batch_;
  MakeWay make_way_;
};

// Its own stream is the null stream.
class HipDevice : public plugin::Device {
 public:
  explicit HipDevice(const fp_options& options)
      : runtime_(Runtime::Open(options.ordinal)), store_(*runtime_, options.cache_folder) {}

  const plugin::Description& description() const override { return runtime_->description(); }

  void Require(std::string_view catalogue) override {
    if (catalogue == "native") return;
    if (catalogue != "miopen" || runtime_->platform() != Platform::kAmd) {
      throw Failure(FP_UNAVAILABLE,
                    "the " + std::string(catalogue) + " catalogue does not run on " + description().product);
    }
    const Runtime::Scope scope(*runtime_);
    if (!miopen_) miopen_.emplace(description().architecture);
  }

  void* Allocate(size_t bytes) override {
    const Runtime::Scope scope(*runtime_);
    void* address = nullptr;
    runtime_->Check(calls().allocate(&address, bytes), "allocate memory");
    return address;
  }

  void Release(void* address) noexcept override {
    const Runtime::Scope scope(*runtime_);
    calls().release(address);
  }

  void Copy(int32_t way, void* to, const void* from, size_t bytes) override {
    const Runtime::Scope scope(*runtime_);
    const std::array copies = {calls().copy_to_device, calls().copy_to_host, calls().copy_within};
    runtime_->Check(copies.at(static_cast<size_t>(way))(to, from, bytes), "copy memory");
    Wait(nullptr);
  }

  void Fill(void* to, uint8_t value, size_t bytes) override {
    const Runtime::Scope scope(*runtime_);
    runtime_->Check(calls().fill(to, value, bytes), "fill memory");
    Wait(nullptr);
  }

  std::unique_ptr<plugin::Plan> Prepare(const fp_problem& problem, const fp_solver& solver) override {
    Require(solver.catalogue);
    const Runtime::Scope scope(*runtime_);
    if (std::string_view(solver.catalogue) == "native") return PrepareNative(kernels::MakePlan(problem, solver));
    return std::make_unique<HipPlan>(*runtime_, miopen_->Prepare(problem, solver));
  }

  const char* LibraryVersion(std::string_view catalogue) override {
    Require(catalogue);
    return catalogue == "native" ? nullptr : miopen_->version().c_str();
  }

  void Examine(const fp_problem& problem, const fp_solver& solver, fp_solver_info& info) override {
    if (LibraryVersion(solver.catalogue) == nullptr) return;
    const Runtime::Scope scope(*runtime_);
    miopen_->Examine(problem, solver, info);
  }

  void Wait(void* stream) override {
    const Runtime::Scope scope(*runtime_);
    runtime_->Check(calls().stream_wait(stream), "finish the stream's work");
  }

 private:
  const Calls& calls() const { return runtime_->calls(); }

  std::unique_ptr<plugin::Plan> PrepareNative(kernels::Plan plan) {
    std::optional<HopperLauncher> hopper;
    MakeWay make_way;
    if (description().architecture == "sm90") {
      make_way = [launcher = hopper.emplace(*runtime_), launches = plan.launches.size()](size_t runs, void* stream) {
        launcher.MakeWayFor(runs * launches, stream);
      };
    }
    return std::make_unique<HipPlan>(*runtime_, EnqueueNative(*runtime_, store_, hopper, std::move(plan)), kNativeBatch,
                                     std::move(make_way));
  }

  std::unique_ptr<Runtime> runtime_;
  KernelStore store_;
  std::optional<miopen::Library> miopen_;
};

}  // namespace
}  // namespace firstpick::hip

std::unique_ptr<firstpick::plugin::Device> firstpick::plugin::Open(const fp_options& options) {
  return std::make_unique<hip::HipDevice>(options);
}
