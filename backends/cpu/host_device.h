// The parts of a device whose memory is the host's, and whose runs have finished when they return.
#pragma once

#include <chrono>
#include <cstring>
#include <new>

#include "backends/abi/plugin.h"

namespace firstpick::cpu {

class HostPlan : public plugin::Plan {
 public:
  void Time(const fp_buffers& buffers, std::span<double> milliseconds) override {
    for (double& time : milliseconds) {
      const auto start = std::chrono::steady_clock::now();
      Run(buffers);
      time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
  }
};

class HostDevice : public plugin::Device {
 public:
  void* Allocate(size_t bytes) override { return operator new(bytes, kAlignment); }
  void Release(void* address) noexcept override { operator delete(address, kAlignment); }
  void Copy(int32_t /*way*/, void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
  void Fill(void* to, uint8_t value, size_t bytes) override { std::memset(to, value, bytes); }
  void Wait(void* /*stream*/) override {}

 private:
  static constexpr std::align_val_t kAlignment{256};
};

}  // namespace firstpick::cpu
