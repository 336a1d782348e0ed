#include "output/words.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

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

std::string CsvText(const std::string& text) {
  return absl::StrFormat("\"%s%s\"", text.find_first_of("=+-@\t\r") == 0 ? "'" : "",
                         absl::StrReplaceAll(text, {{"\"", "\"\""}}));
}

void AppendWrapped(std::string& out, std::string_view label, std::string_view text) {
  constexpr size_t kColumns = 100;
  const std::string indent(label.size(), ' ');
  std::string line(label);
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = TakeUntil(rest, ' ');
    if (line.size() > indent.size() && line.size() + word.size() >= kColumns) out += std::exchange(line, indent) + '\n';
    if (line.size() > indent.size()) line += ' ';
    line += word;
  }
  out += line + '\n';
}

}  // namespace firstpick::output
