// What tells two libraries of one MIOpen version apart: the patch level, the ROCm release and the optional parts.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/problem/version.h"

namespace firstpick {

struct MiopenBuild {
  bool operator==(const MiopenBuild&) const = default;

  // The 1 of 3.5.1. If unknown: any patch of an older version, and the last patch of the newest.
  std::optional<int> patch = std::nullopt;
  // It says more than the patch does: ROCm 7.1 to 7.13 all call their MIOpen 3.5.1.
  std::optional<Version> rocm = std::nullopt;

  bool has_ck = true;  // Composable Kernel
  bool has_mlir = true;
  bool has_hip_igemm = true;  // false where the older HIP implicit-GEMM kernels do not compile
};

// The parts that a build can lack, as users name them.
inline constexpr std::array<std::string_view, 3> kOptionalParts = {"ck", "mlir", "hip-igemm"};
absl::Status LeaveOut(std::string_view part, MiopenBuild& build);

// The third number of "3.5.1" or "3.5.1.0a1b2c3d", whose first two ParseVersion reads.
std::optional<int> ParsePatch(std::string_view text);

// "3.5.1", or "3.5" where the patch is unknown.
std::string FormatVersion(Version version, const MiopenBuild& build);

struct MiopenRelease {
  Version version;
  MiopenBuild build;
};

// The library of a ROCm release such as "7.2" or "6.4.3". A release newer than all that are known has the newest.
absl::StatusOr<MiopenRelease> MiopenOfRocm(std::string_view text);

// The ROCm releases that a library can be from.
struct RocmRange {
  Version oldest;
  Version newest;
};
RocmRange RocmRangeOf(Version version, const MiopenBuild& build);

}  // namespace firstpick
