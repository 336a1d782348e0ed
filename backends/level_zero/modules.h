// The programs as Level Zero modules, each built from its SPIR-V at first use.
#pragma once

#include <map>
#include <string>

#include "backends/kernels/code_cache.h"
#include "backends/level_zero/context.h"

namespace firstpick::level_zero {

class Modules {
 public:
  Modules(const Context& context, const char* cache_folder);

  // Throws Failure(FP_REFUSED) for a program that this device cannot run.
  ze_module_handle_t Get(const std::string& program);

 private:
  Owned<ze_module_handle_t> Build(const std::string& program) const;

  const Context& context_;
  kernels::CodeCache cache_;
  std::map<std::string, Owned<ze_module_handle_t>> built_;
};

}  // namespace firstpick::level_zero
