#include "engine/miopen/release.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

struct Shipped {
  Version rocm;
  Version miopen;
  int patch = 0;
};

// From ROCm's release notes, oldest first. The nightly builds of 10.1 said 3.6.0 until most of its solvers were in.
constexpr auto kShipped = std::to_array<Shipped>({
    {{5, 6}, {2, 20}},
    {{5, 7}, {2, 20}},
    {{6, 0}, {3, 0}},
    {{6, 1}, {3, 1}},
    {{6, 2}, {3, 2}},
    {{6, 3}, {3, 3}},
    {{6, 4}, {3, 4}},
    {{7, 0}, {3, 5}},
    {{7, 1}, {3, 5}, 1},
    {{7, 2}, {3, 5}, 1},
    {{7, 11}, {3, 5}, 1},
    {{7, 12}, {3, 5}, 1},
    {{7, 13}, {3, 5}, 1},
    {{7, 14}, {3, 5}, 2},
    {{10, 0}, {3, 6}},
    {{10, 1}, {3, 6}},
    {{10, 1}, {3, 6}, 1},
    {{10, 2}, {3, 6}, 2},
});
static_assert(kShipped.back().miopen == kMiopenVersions.back());

}  // namespace

absl::Status LeaveOut(std::string_view part, MiopenBuild& build) {
  const std::optional<size_t> index = ParseEnum<size_t>(kOptionalParts, ToLower(part));
  if (!index) return BadInput("%s is not ck, mlir or hip-igemm", Quoted(part));
  *std::array{&build.has_ck, &build.has_mlir, &build.has_hip_igemm}[*index] = false;
  return absl::OkStatus();
}

std::optional<int> ParsePatch(std::string_view text) {
  std::string_view rest = Trim(text);
  TakeUntil(rest, '.');
  TakeUntil(rest, '.');
  return ParseNumber<uint16_t>(TakeUntil(rest, '.'));
}

std::string FormatVersion(Version version, const MiopenBuild& build) {
  return FormatVersion(version) + (build.patch ? absl::StrFormat(".%d", *build.patch) : "");
}

absl::StatusOr<MiopenRelease> MiopenOfRocm(std::string_view text) {
  const absl::StatusOr<Version> rocm = ParseVersion(text);
  if (!rocm.ok()) return BadInput("%s is not a ROCm release such as 7.2", Quoted(text));
  const auto* const next = std::ranges::upper_bound(kShipped, *rocm, {}, &Shipped::rocm);
  if (next == kShipped.begin() || (next != kShipped.end() && next[-1].rocm.major_number != rocm->major_number)) {
    return BadInput("ROCm %s is not known; the releases are 5.6 to 7.14, and 10.0 to %s", FormatVersion(*rocm),
                    FormatVersion(kShipped.back().rocm));
  }
  const Shipped& shipped = next[-1];
  // The compiler of 6.4 dropped the buffer intrinsics that those kernels used.
  return MiopenRelease{shipped.miopen,
                       {.patch = shipped.patch, .rocm = *rocm, .has_hip_igemm = *rocm != Version{6, 4}}};
}

RocmRange RocmRangeOf(Version version, const MiopenBuild& build) {
  if (build.rocm) return {*build.rocm, *build.rocm};
  std::vector<Shipped> possible;
  std::ranges::copy_if(kShipped, std::back_inserter(possible), [&](const Shipped& shipped) {
    return shipped.miopen == version && shipped.patch <= build.patch.value_or(shipped.patch);
  });
  if (possible.empty()) possible = {version < kShipped.front().miopen ? kShipped.front() : kShipped.back()};
  const bool last_patch_only = build.patch || version == kMiopenVersions.back();
  const Shipped& oldest =
      last_patch_only ? *std::ranges::find(possible, possible.back().patch, &Shipped::patch) : possible.front();
  return {oldest.rocm, possible.back().rocm};
}

}  // namespace firstpick
