#include "firstpick/output/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace firstpick {
namespace {

constexpr std::array<bool, 256> kNeedsEscaping = [] {
  std::array<bool, 256> table{};
  for (size_t c = 0; c < table.size(); ++c) table[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
  return table;
}();

bool NeedsEscaping(std::string_view text) {
  bool any = false;
#pragma GCC unroll 8
  for (const char c : text) any |= kNeedsEscaping[static_cast<uint8_t>(c)];
  return any;
}

using Digits = std::array<char, 32>;

// As "%.7g" for the sizes that times have, several times faster. A database's six digits come back exactly.
std::string_view SevenDigits(double number, Digits& digits) {
  int decimals = 0;
  double scale = 1;
  for (; number * scale < 1e6; scale *= 10) ++decimals;
  auto rest = static_cast<uint32_t>(std::llround(number * scale));
  for (; decimals > 0 && rest % 10 == 0; --decimals) rest /= 10;
  char* const end = digits.data() + digits.size();
  char* first = end;
  for (int place = 0; rest > 0 || place <= decimals; ++place, rest /= 10) {
    if (place == decimals && place > 0) *--first = '.';
    *--first = static_cast<char>('0' + rest % 10);
  }
  return {first, end};
}

}  // namespace

void JsonWriter::Flush(std::string_view then) { out_.append(buffer_.data(), std::exchange(used_, 0)).append(then); }

void JsonWriter::Open(char bracket) {
  Start({&bracket, 1});
  needs_comma_ = false;
  ++depth_;
}

void JsonWriter::Close(char bracket) {
  Put({&bracket, 1});
  needs_comma_ = --depth_ > 0;
  if (depth_ == 0) Flush("\n");
}

void JsonWriter::Value(std::string_view text) {
  if (NeedsEscaping(text))
    return Start(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  Start("\"");
  Put(text);
  Put("\"");
}

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Start("null");
  Digits digits;
  if (number >= 1e-4 && number < 1e7) return Start(SevenDigits(number, digits));
  char* const first = digits.data();
  Start({first, std::to_chars(first, first + digits.size(), number, std::chars_format::general, 7).ptr});
}

void JsonWriter::WriteInteger(int64_t number) {
  Digits digits;
  Start({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

}  // namespace firstpick
