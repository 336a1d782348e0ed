// What a kernel sees when it runs on the CPU, and the kernels that are built in.
#pragma once

#include <cstring>
#include <string_view>

namespace firstpick::cpu {

struct WorkItem {
  int thread = 0;
  int block = 0;
  int blocks = 0;
};

// The one that this thread is running. Kernels take no context, so it cannot be an argument.
inline constinit thread_local WorkItem work_item;

// Returns once every unfinished work-item of the block has called it.
void Barrier();

using Kernel = void (*)(void* const* addresses, const void* arguments);

// Null if there is none.
Kernel FindKernel(std::string_view program, std::string_view name);

template <typename A, typename B, typename Out, typename Arguments>
void CallWith(void (*kernel)(A*, B*, Out*, Arguments), void* const* addresses, const void* bytes) {
  Arguments arguments;
  std::memcpy(&arguments, bytes, sizeof arguments);
  kernel(static_cast<A*>(addresses[0]), static_cast<B*>(addresses[1]), static_cast<Out*>(addresses[2]), arguments);
}

template <auto kKernel>
void Erased(void* const* addresses, const void* arguments) {
  CallWith(kKernel, addresses, arguments);
}

}  // namespace firstpick::cpu
