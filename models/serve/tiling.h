// What a configuration means to every model: how it cuts up a problem that is seen as matrix products.
#pragma once

#include <compare>
#include <cstdint>

namespace firstpick::models {

// `count` products of an m-by-k and a k-by-n matrix, on a device.
struct Product {
  float m, n, k, count;
  float units;
  float operation_ms = 0, element_ms = 0;  // at the device's peaks, for a model that predicts times
};

struct alignas(32) Tiling {  // a size that vector loads can take apart
  bool Splits() const { return split > 1 || waves > 0; }
  auto operator<=>(const Tiling&) const = default;

  int32_t m = 1;
  int32_t n = 1;
  int32_t k = 1;
  int32_t split = 1;  // the parts of the sum
  int32_t waves = 0;  // if not 0, the sum is split until each compute unit has this many blocks
};

}  // namespace firstpick::models
