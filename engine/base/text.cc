#include "engine/base/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "engine/base/checked.h"
#include "engine/base/real_text.h"
#include "engine/base/status.h"

namespace firstpick {
namespace {

constexpr size_t kLongestQuote = 80;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    size_t diagonal = std::exchange(row[0], i);
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// `rank --batch` formats several of these for each line, and printf's way with a double is slow.
std::string ThreeDigits(double value, std::string_view unit) {
  if (value >= 1e15) return FormatReal(value, 3).append(unit);
  if (value >= 99.95) return std::to_string(std::llround(value)).append(unit);
  const bool two_decimals = value < 9.995;
  const int64_t digits = std::llround(value * (two_decimals ? 100 : 10));
  const auto digit = [&](int64_t place) { return static_cast<char>('0' + digits / place % 10); };
  std::string text = {digit(100), two_decimals ? '.' : digit(10), two_decimals ? digit(10) : '.', digit(1)};
  for (const char c : unit) text += c;
  return text;
}

std::optional<int64_t> BytesPerUnit(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const size_t power = std::string_view("kmgt").find(unit.front());
  const std::string_view rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "ib" || rest == "b")) return std::nullopt;
  int64_t bytes = 1;
  for (size_t i = 0; i <= power; ++i) bytes *= rest == "b" ? 1000 : 1024;
  return bytes;
}

}  // namespace

void AppendInteger(std::string& out, int64_t value) {
  std::array<char, 24> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  out.append(digits.data(), static_cast<size_t>(end - digits.data()));
}

std::string ToLower(std::string_view text) { return absl::AsciiStrToLower({text.data(), text.size()}); }
std::string ToUpper(std::string_view text) { return absl::AsciiStrToUpper({text.data(), text.size()}); }

std::string Join(std::span<const std::string> parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != parts.data()) joined += separator;
    joined += part;
  }
  return joined;
}

std::string_view PlainText(std::string_view text, std::string& buffer) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const bool pasted = text.find(kNoBreakSpace) != std::string_view::npos;
  if (!pasted && text.find('\x1b') == std::string_view::npos) return text;
  buffer.clear();
  while (!text.empty()) {
    buffer += TakeUntil(text, '\x1b');
    if (!ConsumePrefix(text, "[")) continue;
    const auto* const last = std::ranges::find_if(text, [](char c) { return c >= '@'; });
    text = {last == text.end() ? last : last + 1, text.end()};
  }
  if (pasted) absl::StrReplaceAll({{std::string(kNoBreakSpace), " "}}, &buffer);
  return Trim(buffer);
}

std::string Quoted(std::string_view text) {
  const std::string_view shown = text.substr(0, kLongestQuote);
  return absl::StrFormat("'%s%s'", absl::CHexEscape({shown.data(), shown.size()}),
                         shown.size() < text.size() ? "..." : "");
}

std::string PlainOrQuoted(std::string_view text) {
  const bool plain = text.size() <= 100 && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
  return plain ? std::string(text) : Quoted(text);
}

std::string UnknownName(std::string_view what, std::string_view name, std::span<const std::string_view> known) {
  const std::string wanted = ToLower(name.substr(0, kLongestQuote));
  std::string_view nearest;
  size_t least = std::max<size_t>(2, wanted.size() / 2) + 1;
  for (const std::string_view candidate : known) {
    const size_t distance = EditDistance(wanted, ToLower(candidate));
    if (distance < least || (distance == least && !nearest.empty() && candidate < nearest)) {
      least = distance;
      nearest = candidate;
    }
  }
  std::string message = absl::StrFormat("unknown %s %s", what, Quoted(name));
  if (!nearest.empty()) absl::StrAppendFormat(&message, "; did you mean '%s'?", nearest);
  return message;
}

std::string GroupDigits(int64_t value) {
  std::string text = std::to_string(value);
  const size_t first_digit = value < 0 ? 1 : 0;
  for (size_t end = text.size(); end > first_digit + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string Counted(int64_t count, std::string_view one, std::string_view many) {
  return absl::StrFormat("%s %s", GroupDigits(count), count == 1 ? one : many);
}

std::string FormatBytes(int64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::array kUnits = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; value /= 1024) ++unit;
  return ThreeDigits(value, kUnits[unit]);
}

std::string FormatMilliseconds(double ms) {
  if (!std::isfinite(ms) || ms <= 0) return FormatReal(ms) + " ms";
  if (ms < 1e-4) return FormatReal(ms * 1000, 3) + " us";
  if (ms < 0.9995) return ThreeDigits(ms * 1000, " us");
  return ms < 999.5 ? ThreeDigits(ms, " ms") : ThreeDigits(ms / 1000, " s");
}

absl::StatusOr<int64_t> ParseBytes(std::string_view text) {
  const std::string_view trimmed = Trim(text);
  const std::string_view number = trimmed.substr(0, trimmed.find_first_not_of("0123456789."));
  const std::optional<int64_t> unit = BytesPerUnit(ToLower(Trim(trimmed.substr(number.size()))));
  const std::optional<double> real = ParseNumber<double>(number);
  if (!unit || !real) return BadInput("%s is not a size such as 4096, 64MiB or 1.5GiB", Quoted(text));
  if (const std::optional<int64_t> whole = ParseNumber<int64_t>(number)) {
    if (const std::optional<int64_t> bytes = CheckedProduct({*whole, *unit})) return *bytes;
  } else if (const double bytes = *real * static_cast<double>(*unit); bytes < 0x1p63) {
    return static_cast<int64_t>(bytes);
  }
  return BadInput("%s does not fit 64 bits", Quoted(text));
}

}  // namespace firstpick
