// What a launch of Hopper's kernel has that no other does.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace firstpick::kernels {

// A tensor of 16-bit elements, or of pairs of bytes, as the copy engine sees it. Its dimensions go from the fastest,
// whose stride is 1.
struct TensorMap {
  int64_t origin = 0;  // elements from the operand's address
  std::array<uint64_t, 5> sizes{};
  std::array<uint64_t, 4> stride_bytes{};
  std::array<uint32_t, 5> box = {64, 64, 1, 1, 1};  // what one copy moves; channels and pixels, if it unfolds
  // An image that is unfolded is visited from `lower` to its far edge plus `upper`, in `steps`.
  bool unfolds = false;
  std::array<int, 3> lower{}, upper{};
  std::array<uint32_t, 5> steps = {1, 1, 1, 1, 1};
};

struct HopperLaunch {
  static constexpr uint32_t kThreads = 384;

  uint32_t cluster = 1;      // blocks; if 1, any number of blocks share the tiles, and one for each unit is enough
  bool starts_early = true;  // while the launch before it finishes
  std::array<TensorMap, 3> maps{};  // of A, B and C; one with no size is not used
};

}  // namespace firstpick::kernels
