// A version of MIOpen or ROCm, without its patch level, which engine/miopen/release.h adds.
#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace firstpick {

struct Version {
  int major_number = 0;
  int minor_number = 0;

  auto operator<=>(const Version&) const = default;
};

// The releases that the built-in rules describe.
inline constexpr auto kMiopenVersions =
    std::to_array<Version>({{2, 20}, {3, 0}, {3, 1}, {3, 2}, {3, 3}, {3, 4}, {3, 5}, {3, 6}});

// "3.5", or longer as in "3.5.1.0a1b2c3d".
absl::StatusOr<Version> ParseVersion(std::string_view text);
std::string FormatVersion(Version version);

}  // namespace firstpick
