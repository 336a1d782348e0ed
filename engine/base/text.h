// Small text routines over std::string_view. None depends on the locale.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace firstpick {

constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the text up to the first `separator` (or all of it) from `rest`, and returns it.
constexpr std::string_view TakeUntil(std::string_view& rest, char separator) {
  const size_t end = rest.find(separator);
  const std::string_view head = rest.substr(0, end);
  rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + 1);
  return head;
}

constexpr bool ConsumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

constexpr bool ConsumeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// The whole of `text` as a number.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

// "2/5": an index from 1, and a count that is no less.
template <typename Number>
std::optional<std::pair<Number, Number>> ParseIndexOfCount(std::string_view text) {
  const Number index = ParseNumber<Number>(TakeUntil(text, '/')).value_or(0);
  const Number count = ParseNumber<Number>(text).value_or(0);
  return index >= 1 && index <= count ? std::optional(std::pair(index, count)) : std::nullopt;
}

// The enumerator whose entry in `names` is `text`.
template <typename Enum, size_t kCount>
constexpr std::optional<Enum> ParseEnum(const std::array<std::string_view, kCount>& names, std::string_view text) {
  for (size_t i = 0; i < kCount; ++i) {
    if (names[i] == text) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

void AppendInteger(std::string& out, int64_t value);
std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
std::string Join(std::span<const std::string> parts, std::string_view separator);

// Without colour codes, and with plain spaces for the no-break ones of a log that was copied from a web page.
// The result may point into `buffer`.
std::string_view PlainText(std::string_view text, std::string& buffer);

// Users' text for a message: in quotes, shortened, with control characters escaped.
std::string Quoted(std::string_view text);
// As it is if it is one word of printable ASCII, such as a solver's name, and else Quoted.
std::string PlainOrQuoted(std::string_view text);

// "unknown WHAT 'NAME'", followed by the nearest of `known` when one is near enough to be a slip.
std::string UnknownName(std::string_view what, std::string_view name, std::span<const std::string_view> known);

std::string GroupDigits(int64_t value);  // 1,234,567
std::string Counted(int64_t count, std::string_view one, std::string_view many);
std::string FormatBytes(int64_t bytes);     // 1.50 GiB
std::string FormatMilliseconds(double ms);  // 12.3 us, 4.56 ms, 7.89 s

// "4096", "64KiB", "1.5 GiB", "2GB". A bare K, M, G or T is binary.
absl::StatusOr<int64_t> ParseBytes(std::string_view text);

}  // namespace firstpick
