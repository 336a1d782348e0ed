// Users' text for a terminal or a pull request, where it must stay text.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace firstpick::output {

inline std::string Printable(std::string_view text) {
  std::string printable(text);
  std::ranges::replace_if(printable, [](char c) { return c < ' ' || c > '~' || c == '`' || c == '|'; }, '?');
  return printable;
}

// Inline code, which nothing in it can end.
inline std::string MarkdownCode(std::string_view text) { return text.empty() ? "" : "`" + Printable(text) + "`"; }

}  // namespace firstpick::output
