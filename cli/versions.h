// What `firstpick --version` prints.
#pragma once

#include <string>

namespace firstpick::cli {

std::string DescribeVersions();

}  // namespace firstpick::cli
