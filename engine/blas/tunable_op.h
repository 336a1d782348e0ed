// A row of the CSV files of PyTorch's TunableOp: its results, or its list of untuned GEMMs.
#pragma once

#include <string_view>

#include "engine/blas/blas_line.h"

namespace firstpick {

bool IsTunableOpRow(std::string_view text);
absl::StatusOr<BlasLine> ParseTunableOpRow(std::string_view text);

}  // namespace firstpick
