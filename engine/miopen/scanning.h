// Picks pieces out of the lines of a log.
#pragma once

#include <algorithm>
#include <cstring>
#include <string_view>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"

namespace firstpick::scanning {

inline constexpr size_t kNone = std::string_view::npos;
inline constexpr std::string_view kProgram = "MIOpenDriver";

// std::string_view::find slows down where the first letter is common.
inline size_t Find(std::string_view text, std::string_view part) {
  const void* const found = text.empty() ? nullptr : memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? kNone : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

inline bool Has(std::string_view text, std::string_view part) { return Find(text, part) != kNone; }

// Removes the text up to the end of `marker`, if that is there.
inline bool SkipPast(std::string_view& text, std::string_view marker) {
  const size_t at = Find(text, marker);
  if (at != kNone) text.remove_prefix(at + marker.size());
  return at != kNone;
}

inline bool IsLetter(char c) { return absl::ascii_isalpha(static_cast<unsigned char>(c)); }

// The letters, digits and `others` that `text` starts with.
inline std::string_view LeadingName(std::string_view text, std::string_view others = "") {
  return {text.begin(),
          std::ranges::find_if_not(text, [&](char c) { return IsLetter(c) || IsDigit(c) || others.find(c) != kNone; })};
}

}  // namespace firstpick::scanning
