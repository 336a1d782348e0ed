#include "backends/hip/kernel_store.h"

namespace firstpick::hip {

KernelStore::KernelStore(const Runtime& runtime, const char* cache_folder) : runtime_(runtime), cache_(cache_folder) {}

KernelStore::~KernelStore() {
  const Runtime::Scope scope(runtime_);
  for (const auto& [program, module] : modules_) runtime_.calls().module_unload(module);
}

void* KernelStore::FunctionOf(const kernels::Launch& launch) {
  auto module = modules_.find(launch.program);
  if (module == modules_.end()) module = modules_.emplace(launch.program, Load(launch.program)).first;
  void* function = nullptr;
  runtime_.Check(runtime_.calls().module_function(&function, module->second, launch.kernel.c_str()), "find a kernel");
  if (launch.shared_bytes > 0) runtime_.AllowSharedBytes(function, launch.shared_bytes);
  return function;
}

void* KernelStore::Load(const std::string& program) {
  const plugin::Description& device = runtime_.description();
  const std::string key = (device.runtime + " " + device.architecture + "\n").append(SourceOf(program));
  std::optional<std::string> code = cache_.Find(key);
  if (!code) {
    if (!compiler_) compiler_.emplace(runtime_.platform(), device.architecture);
    code = compiler_->Compile(program);
    cache_.Store(key, *code);
  }
  // HIP does not promise to copy the code, so it lives as long as its module.
  const std::string& kept = codes_.emplace_back(*std::move(code));
  void* module = nullptr;
  runtime_.Check(runtime_.calls().module_load(&module, kept.data()), "load compiled kernels");
  return module;
}

}  // namespace firstpick::hip
