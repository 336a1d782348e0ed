// Picks pieces out of the lines of a log.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"
#include "engine/base/widest_vectors.h"

namespace firstpick::scanning {

inline constexpr size_t kNone = std::string_view::npos;
inline constexpr std::string_view kProgram = "MIOpenDriver";

// Looks at 16 places at a time for the first and last letters of `part`. On a line of a log, memmem spends its time
// setting up, and std::string_view::find stops at every first letter.
inline size_t Find(std::string_view text, std::string_view part) {
  using Letters = Vector<char, 16>;
  if (part.empty() || text.size() < part.size() - 1 + sizeof(Letters)) return text.find(part);
  const size_t last_start = text.size() - (part.size() - 1 + sizeof(Letters));
  for (size_t start = 0;; start = std::min(start + sizeof(Letters), last_start)) {
    Letters firsts, lasts;
    std::memcpy(&firsts, &text[start], sizeof(Letters));
    std::memcpy(&lasts, &text[start + part.size() - 1], sizeof(Letters));
    const auto hits = (firsts == part.front()) & (lasts == part.back());
    if (std::bit_cast<__uint128_t>(hits) != 0) {
      for (size_t i = 0; i < sizeof(Letters); ++i) {
        if (hits[i] != 0 && text.substr(start + i).starts_with(part)) return start + i;
      }
    }
    if (start == last_start) return kNone;
  }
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
