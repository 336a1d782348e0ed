// Memory of the device's, for the length of a scope.
#pragma once

#include "backends/hip/miopen/api.h"

namespace firstpick::exec {

class DeviceMemory {
 public:
  DeviceMemory(const miopen::Api& api, size_t bytes) : api_(api) {
    if (bytes > 0 && api.allocate(&data_, bytes) != miopen::kSuccess) data_ = nullptr;
  }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  // This waits for the device.
  ~DeviceMemory() {
    if (data_ != nullptr) api_.free(data_);
  }

  // Null if there was no room, or none was asked for.
  void* get() const { return data_; }

 private:
  const miopen::Api& api_;
  void* data_ = nullptr;
};

}  // namespace firstpick::exec
