// A user's own device, as a few lines of YAML. docs/reference.md describes them.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace firstpick {

// For the path of a YAML file, the name that holds all its figures, such as "a100:units=56:mhz=1440". What is stored
// under that name then needs no file. Any other name is returned as it is.
absl::StatusOr<std::string> ExpandDeviceFile(const std::string& name);

}  // namespace firstpick
