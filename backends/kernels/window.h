// A depthwise convolution restated for the kernels of device/sliding.cl.
#pragma once

#include <string>

#include "backends/kernels/product.h"

namespace firstpick::kernels {

struct Sliding {
  Window window;
  std::string variant;  // the end of the kernel's name
  int64_t patches;      // in all images
  int64_t pieces;       // of the filter, each of which a block of SumTaps takes at once
};

// Of a forward or backward-data Product in 2D, with no dilation and strides of at most 2. A thread takes a patch of
// `span` by `rows` results.
Sliding SlidingOf(const Product& product, int64_t span, int64_t rows);

}  // namespace firstpick::kernels
