#include "backends/hip/compiler.h"

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>

#include "backends/hip/rocm_folders.h"
#include "backends/kernels/hip_programs.h"

namespace firstpick::hip {
namespace {

using plugin::Failure;

SharedLibrary LoadCompiler(Platform platform) {
  if (platform == Platform::kNvidia) return {{"libnvrtc.so.13", "libnvrtc.so.12"}, {"/usr/local/cuda/lib64"}};
  // Early versions of ROCm 5 have hiprtc inside the runtime.
  if (SharedLibrary runtime = LoadAmdRuntime(); runtime.Has("hiprtcCreateProgram")) return runtime;
  return {{"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5"}, plugin::RocmFolders()};
}

std::string TargetOption(Platform platform, const std::string& architecture) {
  if (platform == Platform::kAmd) return "--gpu-architecture=" + architecture;
  // The suffix unlocks the instructions that Hopper alone has.
  return "--gpu-architecture=sm_" + (architecture == "sm90" ? "90a" : architecture.substr(2));
}

// Empty on failure.
std::string Read(void* program, int (*get_size)(void*, size_t*), int (*get)(void*, char*)) {
  size_t size = 0;
  if (get_size(program, &size) != 0) return {};
  std::string bytes(size, '\0');
  return get(program, bytes.data()) == 0 ? bytes : std::string();
}

}  // namespace

std::string SourceOf(std::string_view program) {
  constexpr std::string_view kHeading = "// program ";
  std::istringstream words{std::string(program)};
  std::string name, source;
  words >> name;
  for (std::string parameter; words >> parameter;) {
    std::ranges::replace(parameter, '=', ' ');
    source.append("#define ").append(parameter).append("\n");
  }
  const std::string_view all = HipPrograms();
  const size_t start = all.find(std::string(kHeading).append(name).append("\n"));
  if (start == std::string_view::npos) throw Failure(FP_REFUSED, name + " is not written for HIP");
  return source.append(all.substr(start, all.find(kHeading, start + 1) - start));
}

Compiler::Compiler(Platform platform, const std::string& architecture)
    : target_option_(TargetOption(platform, architecture)) {
  const SharedLibrary library = LoadCompiler(platform);
  const std::string prefix = platform == Platform::kAmd ? "hiprtc" : "nvrtc";
  const std::string get_code = platform == Platform::kAmd ? "hiprtcGetCode" : "nvrtcGetCUBIN";
  library.Bind(create_, prefix + "CreateProgram");
  library.Bind(destroy_, prefix + "DestroyProgram");
  library.Bind(compile_, prefix + "CompileProgram");
  library.Bind(log_size_, prefix + "GetProgramLogSize");
  library.Bind(log_, prefix + "GetProgramLog");
  library.Bind(code_size_, get_code + "Size");
  library.Bind(code_, get_code);
}

std::string Compiler::Compile(std::string_view program) const {
  const std::string source = SourceOf(program), name = std::string(program.substr(0, program.find(' '))) + ".cu";
  void* handle = nullptr;
  if (create_(&handle, source.c_str(), name.c_str(), 0, nullptr, nullptr) != 0) {
    throw Failure(FP_FAILED, "the compiler does not take " + name);
  }
  const std::unique_ptr<void*, int (*)(void**)> owner(&handle, destroy_);
  std::array options = {target_option_.c_str(), "-std=c++17"};
  if (compile_(handle, options.size(), options.data()) == 0) {
    if (std::string code = Read(handle, code_size_, code_); !code.empty()) return code;
  }
  throw Failure(FP_REFUSED, name + " does not compile with " + target_option_ + ": " + Read(handle, log_size_, log_));
}

}  // namespace firstpick::hip
