#include "backends/level_zero/queue.h"

namespace firstpick::level_zero {

void AppendBarrier(ze_command_list_handle_t list) { FP_ZE(zeCommandListAppendBarrier, list, nullptr, 0, nullptr); }

Queue::Queue(const Context& context) : context_(context) {
  auto queue = Typed<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
  queue.ordinal = context.ComputeGroup();
  queue.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
  ze_command_list_handle_t list = nullptr;
  FP_ZE(zeCommandListCreateImmediate, context.handle, context.device, &queue, &list);
  list_.reset(list);

  auto pool = Typed<ze_event_pool_desc_t>(ZE_STRUCTURE_TYPE_EVENT_POOL_DESC);
  pool.flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  pool.count = 3;
  ze_device_handle_t device = context.device;
  ze_event_pool_handle_t pool_handle = nullptr;
  FP_ZE(zeEventPoolCreate, context.handle, &pool, 1, &device, &pool_handle);
  pool_.reset(pool_handle);

  auto event = Typed<ze_event_desc_t>(ZE_STRUCTURE_TYPE_EVENT_DESC);
  event.signal = event.wait = ZE_EVENT_SCOPE_FLAG_HOST;
  for (; event.index < pool.count; ++event.index) {
    ze_event_handle_t handle = nullptr;
    FP_ZE(zeEventCreate, pool_handle, &event, &handle);
    events_.emplace_back(handle, zeEventDestroy);
  }
}

ze_command_list_handle_t Queue::ListOf(void* stream) const {
  return stream != nullptr ? static_cast<ze_command_list_handle_t>(stream) : list_.get();
}

void Queue::Wait(ze_command_list_handle_t list) const {
  ze_event_handle_t done = events_.front().get();
  FP_ZE(zeCommandListAppendBarrier, list, done, 0, nullptr);
  FP_ZE(zeEventHostSynchronize, done, UINT64_MAX);
  FP_ZE(zeEventHostReset, done);
}

double Queue::TakeMilliseconds(ze_event_handle_t first, ze_event_handle_t last) const {
  ze_kernel_timestamp_result_t start{};
  ze_kernel_timestamp_result_t end{};
  FP_ZE(zeEventQueryKernelTimestamp, first, &start);
  FP_ZE(zeEventQueryKernelTimestamp, last, &end);
  FP_ZE(zeEventHostReset, first);
  FP_ZE(zeEventHostReset, last);
  // The counter wraps at its valid bits. Under the structure type used here, the resolution is nanoseconds a tick.
  const uint32_t bits = context_.properties.kernelTimestampValidBits;
  const uint64_t ticks =
      (end.global.kernelEnd - start.global.kernelStart) & (bits < 64 ? (uint64_t{1} << bits) - 1 : UINT64_MAX);
  return static_cast<double>(ticks * context_.properties.timerResolution) / 1e6;
}

}  // namespace firstpick::level_zero
