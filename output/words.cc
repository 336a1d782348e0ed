#include "output/words.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace firstpick::output {

std::string FormatPercent(std::optional<double> share, int decimals) {
  return share ? absl::StrFormat("%.*f%%", decimals, 100 * *share) : "-";
}

std::string ShellWord(std::string_view text) {
  const std::string word(text);
  const bool plain = std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) ||
           std::string_view("/._-+:").find(c) != std::string::npos;
  });
  return plain && !word.empty() ? word : "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

}  // namespace firstpick::output
