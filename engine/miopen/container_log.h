// Docker keeps each line of a container's output in a JSON object, and BuildKit puts "#12 3.456 " before it.
#pragma once

#include <string>
#include <string_view>

namespace firstpick::workload {

// The program's own line, which may point into `buffer`. Any other line comes back as it is.
std::string_view WithoutContainerWrapping(std::string_view line, std::string& buffer);

}  // namespace firstpick::workload
