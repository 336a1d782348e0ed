#include "backends/level_zero/modules.h"

#include <charconv>

#include "backends/level_zero/packed_modules.h"

namespace firstpick::level_zero {
namespace {

using plugin::Failure;

// The pipelined kernel's sums need the larger register file. ocloc_test.sh repeats these flags.
std::string BuildFlagsOf(const std::string& program) {
  const std::string flags = "-ze-opt-greater-than-4GB-buffer-required";
  return program.starts_with("pipelined_") ? flags + " -ze-opt-large-register-file" : flags;
}

// compile_programs.sh describes the pack.
std::string_view SpirvOf(const std::string& program) {
  for (std::string_view rest = PackedModules(); !rest.empty();) {
    const size_t space = rest.find(' ');
    const size_t start = rest.find('\n') + 1;
    size_t size = 0;
    std::from_chars(&rest[space + 1], &rest[start], size);
    if (rest.substr(0, space) == program) return rest.substr(start, size);
    rest.remove_prefix(start + size);
  }
  throw Failure(FP_REFUSED, "the program " + program + " is not for Level Zero");
}

// Null if the driver does not take the code; `complaint` then says why.
Owned<ze_module_handle_t> Create(const Context& context, ze_module_format_t format, const std::string& code,
                                 const std::string& flags, std::string& complaint) {
  auto descriptor = Typed<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  descriptor.format = format;
  descriptor.inputSize = code.size();
  descriptor.pInputModule = reinterpret_cast<const uint8_t*>(code.data());
  descriptor.pBuildFlags = flags.c_str();
  ze_module_handle_t module = nullptr;
  ze_module_build_log_handle_t log = nullptr;
  const ze_result_t result = zeModuleCreate(context.handle, context.device, &descriptor, &module, &log);
  const Owned<ze_module_build_log_handle_t> owned_log(log, zeModuleBuildLogDestroy);
  if (result == ZE_RESULT_SUCCESS) return {module, zeModuleDestroy};
  if (size_t size = 0; log != nullptr && zeModuleBuildLogGetString(log, &size, nullptr) == ZE_RESULT_SUCCESS) {
    complaint.resize(size);
    FP_ZE(zeModuleBuildLogGetString, log, &size, complaint.data());
  }
  return {nullptr, zeModuleDestroy};
}

}  // namespace

Modules::Modules(const Context& context, const char* cache_folder) : context_(context), cache_(cache_folder) {}

ze_module_handle_t Modules::Get(const std::string& program) {
  auto found = built_.find(program);
  if (found == built_.end()) found = built_.emplace(program, Build(program)).first;
  return found->second.get();
}

Owned<ze_module_handle_t> Modules::Build(const std::string& program) const {
  const std::string spirv(SpirvOf(program));  // a copy, since the pack does not keep its words aligned
  const std::string flags = BuildFlagsOf(program);
  const std::string key = context_.description.runtime + std::to_string(context_.properties.deviceId) + flags + spirv;
  std::string complaint;
  if (const std::optional<std::string> native = cache_.Find(key)) {
    if (auto module = Create(context_, ZE_MODULE_FORMAT_NATIVE, *native, flags, complaint)) return module;
  }
  Owned<ze_module_handle_t> module = Create(context_, ZE_MODULE_FORMAT_IL_SPIRV, spirv, flags, complaint);
  if (!module) throw Failure(FP_REFUSED, "the driver cannot build " + program + ": " + complaint);
  size_t size = 0;
  FP_ZE(zeModuleGetNativeBinary, module.get(), &size, nullptr);
  std::string native(size, '\0');
  FP_ZE(zeModuleGetNativeBinary, module.get(), &size, reinterpret_cast<uint8_t*>(native.data()));
  cache_.Store(key, native);
  return module;
}

}  // namespace firstpick::level_zero
