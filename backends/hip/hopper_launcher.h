// Launches kernels on NVIDIA's Hopper: each while the one before it still runs (see FOLLOW in the kernels' dialect),
// and Hopper's own with their clusters and tensor maps.
#pragma once

#include <array>
#include <cstdint>

#include "backends/hip/runtime.h"
#include "backends/kernels/plan.h"

namespace firstpick::hip {

class HopperLauncher {
 public:
  // The runtime must outlive it.
  explicit HopperLauncher(const Runtime& runtime);

  void Launch(void* function, kernels::Launch& launch, std::array<void*, 3> addresses, const fp_buffers& buffers) const;
  // Stalls the stream for as long as it takes to queue that many launches. A launch takes the host longer than a short
  // kernel takes the GPU, so without this the time between two events would be the host's.
  void MakeWayFor(size_t launches, void* stream) const;

 private:
  struct alignas(64) EncodedMap {
    std::array<uint64_t, 16> opaque;
  };

  void Encode(const kernels::TensorMap& map, void* operand, EncodedMap& encoded) const;

  const Runtime& runtime_;
  int (*launch_)(const void* config, void* function, void** arguments, void** extra) = nullptr;
  int (*call_on_host_)(void* stream, void (*function)(void*), void* argument) = nullptr;
  int (*encode_tiled_)(EncodedMap* map, int type, uint32_t rank, void* address, const uint64_t* sizes,
                       const uint64_t* strides, const uint32_t* box, const uint32_t* steps, int interleave, int swizzle,
                       int promotion, int fill) = nullptr;
  int (*encode_unfolding_)(EncodedMap* map, int type, uint32_t rank, void* address, const uint64_t* sizes,
                           const uint64_t* strides, const int* lower, const int* upper, uint32_t channels,
                           uint32_t pixels, const uint32_t* steps, int interleave, int swizzle, int promotion,
                           int fill) = nullptr;
};

}  // namespace firstpick::hip
