// An immediate command list that keeps its commands in order, and the events that wait for and time them.
#pragma once

#include <vector>

#include "backends/level_zero/context.h"

namespace firstpick::level_zero {

// Level Zero orders nothing by itself: what follows this starts after what precedes it has finished.
void AppendBarrier(ze_command_list_handle_t list);

class Queue {
 public:
  explicit Queue(const Context& context);

  // The caller's list, or for a null stream this queue's own.
  ze_command_list_handle_t ListOf(void* stream) const;
  // The list must be an immediate one.
  void Wait(ze_command_list_handle_t list) const;

  // For the first and the last kernel of a timed run.
  ze_event_handle_t first_stamp() const { return events_[1].get(); }
  ze_event_handle_t last_stamp() const { return events_[2].get(); }
  // From the start of the kernel that signalled `first` to the end of the one that signalled `last`. Resets both.
  double TakeMilliseconds(ze_event_handle_t first, ze_event_handle_t last) const;

 private:
  const Context& context_;
  Owned<ze_event_pool_handle_t> pool_{nullptr, zeEventPoolDestroy};
  std::vector<Owned<ze_event_handle_t>> events_;
  Owned<ze_command_list_handle_t> list_{nullptr, zeCommandListDestroy};
};

}  // namespace firstpick::level_zero
