// The problems that a logged network has at other image sizes and batch sizes.
#pragma once

#include <cstdint>
#include <span>

#include "engine/miopen/log.h"

namespace firstpick::workload {

// Adds each convolution at every pairing of the logged and the given sizes and batches. A size is the height and width
// of the network's largest image, and a batch is its smallest; the other layers keep their proportion, rounded up.
// A transposed layer whose output padding the log does not tell is added with each that it may have.
void AddOtherSizes(Log& log, std::span<const Extent> sizes, std::span<const int64_t> batches);

}  // namespace firstpick::workload
