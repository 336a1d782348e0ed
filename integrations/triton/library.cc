// What libfirstpick_triton.so exports, for firstpick_triton/engine.py alone.
#include <string>

#include "engine/miopen/environment.h"
#include "integrations/triton/tuning.h"

namespace {

struct OpenTuning {
  firstpick::triton::Tuning tuning;
  std::string answer;
};

}  // namespace

// It lasts as long as the process.
extern "C" void* firstpick_triton_open() {
  return new OpenTuning{firstpick::triton::Tuning(firstpick::Environment::OfThisProcess().CacheFolder()), ""};
}

// The answer is good until the next call.
extern "C" const char* firstpick_triton_ask(void* handle, const char* request) {
  auto& open = *static_cast<OpenTuning*>(handle);
  open.answer = open.tuning.Ask(request);
  return open.answer.c_str();
}
