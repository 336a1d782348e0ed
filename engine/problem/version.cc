#include "engine/problem/version.h"

#include <cstdint>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {

absl::StatusOr<Version> ParseVersion(std::string_view text) {
  std::string_view rest = Trim(text);
  const std::optional<uint8_t> major_number = ParseNumber<uint8_t>(TakeUntil(rest, '.'));
  const std::optional<uint8_t> minor_number = ParseNumber<uint8_t>(TakeUntil(rest, '.'));
  if (!major_number || !minor_number) return BadInput("%s is not a MIOpen version such as 3.5", Quoted(text));
  return Version{*major_number, *minor_number};
}

std::string FormatVersion(Version version) {
  return absl::StrFormat("%d.%d", version.major_number, version.minor_number);
}

}  // namespace firstpick
