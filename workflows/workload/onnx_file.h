// The convolutions and GEMMs of an ONNX file. The program firstpick-read-onnx, which alone links libonnx, reads it.
#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "engine/io/text_source.h"
#include "engine/miopen/log.h"

namespace firstpick::workload {

// It is an error to give sizes for another kind of file.
absl::StatusOr<bool> IsOnnx(TextSource& source, std::span<const std::string> sizes);

// One pass through the network. Each of `sizes` is NAME=SIZE for a dynamic size, or INPUT=1x3x224x224.
absl::StatusOr<Log> ReadOnnx(TextSource& source, std::span<const std::string> sizes);

}  // namespace firstpick::workload
