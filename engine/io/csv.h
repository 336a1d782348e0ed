// Splits a row of a table into its cells, with libcsv.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

using Cells = std::vector<std::string>;

// Cells come without their quotes and surrounding white space. The error is OutOfRange if the text ends within a quoted
// cell, which may go on in the next line.
absl::StatusOr<Cells> SplitCsvRow(std::string_view text, char separator);

}  // namespace firstpick
