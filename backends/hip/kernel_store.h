// The kernels that a device has loaded. A program is compiled at its first use, unless the disk cache has it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "backends/hip/compiler.h"
#include "backends/hip/runtime.h"
#include "backends/kernels/code_cache.h"
#include "backends/kernels/plan.h"

namespace firstpick::hip {

class KernelStore {
 public:
  // The runtime must outlive it. `cache_folder` may be null.
  KernelStore(const Runtime& runtime, const char* cache_folder);
  KernelStore(const KernelStore&) = delete;
  KernelStore& operator=(const KernelStore&) = delete;
  ~KernelStore();

  // The runtime's handle for the launch's kernel. The device must be current.
  void* FunctionOf(const kernels::Launch& launch);

 private:
  void* Load(const std::string& program);

  const Runtime& runtime_;
  kernels::CodeCache cache_;
  std::optional<Compiler> compiler_;  // large, and not loaded while the cache answers
  std::deque<std::string> codes_;
  std::map<std::string, void*> modules_;
};

}  // namespace firstpick::hip
