// Compiles the kernels' programs with hiprtc or NVRTC, which differ in little but their names. Neither needs a GPU.
#pragma once

#include <string>
#include <string_view>

#include "backends/hip/runtime.h"

namespace firstpick::hip {

// The text of a program of programs.bzl, after a definition for each " PARAMETER=VALUE" that follows its name. Throws
// Failure(FP_REFUSED) for one that is not written for HIP.
std::string SourceOf(std::string_view program);

class Compiler {
 public:
  // `architecture` is as the runtime describes it. Throws Failure(FP_UNAVAILABLE) without the library.
  Compiler(Platform platform, const std::string& architecture);

  // Loadable code. Throws Failure(FP_REFUSED), with the compiler's log, if there is none.
  std::string Compile(std::string_view program) const;

 private:
  std::string target_option_;
  int (*create_)(void** program, const char* source, const char* name, int headers, const char** texts,
                 const char** names) = nullptr;
  int (*destroy_)(void** program) = nullptr;
  int (*compile_)(void* program, int count, const char** options) = nullptr;
  int (*log_size_)(void* program, size_t* size) = nullptr;
  int (*log_)(void* program, char* log) = nullptr;
  int (*code_size_)(void* program, size_t* size) = nullptr;
  int (*code_)(void* program, char* code) = nullptr;
};

}  // namespace firstpick::hip
