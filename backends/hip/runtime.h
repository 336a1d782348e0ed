// One device of HIP's AMD or NVIDIA platform.
//
// HIP's module interface and CUDA's driver interface have the same signatures under different names, so one table
// serves both, and each platform adds the little that differs. Nothing here depends on a struct's layout, which
// changed between ROCm 5 and 6.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "backends/abi/plugin.h"
#include "backends/abi/shared_library.h"

namespace firstpick::hip {

using plugin::SharedLibrary;

enum class Platform : uint8_t { kAmd, kNvidia };

struct Calls {
  Calls(const SharedLibrary& library, Platform platform);

  int (*init)(unsigned flags);
  int (*device_count)(int* count);
  int (*device_get)(int* device, int ordinal);
  int (*device_name)(char* name, int length, int device);
  int (*device_memory)(size_t* bytes, int device);
  int (*device_attribute)(int* value, int attribute, int device);
  int (*allocate)(void** address, size_t bytes);
  int (*release)(void* address);
  int (*copy_to_device)(void* to, const void* from, size_t bytes);
  int (*copy_to_host)(void* to, const void* from, size_t bytes);
  int (*copy_within)(void* to, const void* from, size_t bytes);
  int (*fill)(void* to, unsigned char value, size_t bytes);
  int (*module_load)(void** module, const void* code);
  int (*module_unload)(void* module);
  int (*module_function)(void** function, void* module, const char* name);
  int (*launch)(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,
                unsigned block_z, unsigned shared_bytes, void* stream, void** arguments, void** extra);
  int (*stream_wait)(void* stream);
  int (*event_create)(void** event, unsigned flags);
  int (*event_destroy)(void* event);
  int (*event_record)(void* event, void* stream);
  int (*event_wait)(void* event);
  int (*event_elapsed)(float* milliseconds, void* start, void* stop);
};

class Runtime {
 public:
  // AMD's platform if it has a GPU, else NVIDIA's. Throws Failure(FP_UNAVAILABLE) with the reason for each.
  static std::unique_ptr<Runtime> Open(int ordinal);
  virtual ~Runtime() = default;

  // Makes the device the thread's current one, and afterwards puts the caller's back.
  class Scope {
   public:
    explicit Scope(const Runtime& runtime) : runtime_(runtime), previous_(runtime.Enter()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { runtime_.Leave(previous_); }

   private:
    const Runtime& runtime_;
    intptr_t previous_;
  };

  Platform platform() const { return platform_; }
  const Calls& calls() const { return calls_; }
  const plugin::Description& description() const { return description_; }

  // Throws unless `result` is success. `action` completes "cannot ...".
  void Check(int result, const char* action) const {
    if (result != 0) Fail(result, action);
  }

  // Lets a kernel have more than the usual limit of dynamic shared memory.
  virtual void AllowSharedBytes(void* function, uint32_t bytes) const = 0;

 protected:
  Runtime(const SharedLibrary& library, Platform platform) : platform_(platform), calls_(library, platform) {}

  // Returns the device's handle, having filled in its product and memory.
  int Start(int ordinal);
  int Attribute(int attribute, int device) const;

  plugin::Description description_;

 private:
  virtual std::string ErrorText(int result) const = 0;
  virtual intptr_t Enter() const noexcept = 0;
  virtual void Leave(intptr_t previous) const noexcept = 0;
  [[noreturn]] void Fail(int result, const char* action) const;

  Platform platform_;
  Calls calls_;
};

SharedLibrary LoadAmdRuntime();
SharedLibrary LoadNvidiaDriver();

}  // namespace firstpick::hip
