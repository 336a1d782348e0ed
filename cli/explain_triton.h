// `explain --triton`.
#pragma once

#include <string>

#include "cli/command.h"

namespace firstpick::cli {

// `kernels` is "all", or parts of names with commas between them. With a `page`, that is written too.
absl::StatusOr<Exit> ExplainTriton(const std::string& kernels, bool json, const std::string& page);

}  // namespace firstpick::cli
