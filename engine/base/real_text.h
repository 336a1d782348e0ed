// Real numbers as text, whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <string>

namespace firstpick {

// As "%.*g" in the C locale. For very large and very small values, Abseil's "%g" takes the host program's decimal sign.
inline std::string FormatReal(double value, int digits = 6) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {first, std::to_chars(first, first + text.size(), value, std::chars_format::general, digits).ptr};
}

}  // namespace firstpick
