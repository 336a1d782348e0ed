#include "engine/io/json.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

namespace firstpick {
namespace {

constexpr uint64_t kEachByte = 0x0101010101010101;
constexpr size_t kWordBytes = sizeof(uint64_t);
constexpr size_t kRoomForNumber = 32;

bool NeedsEscaping(char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }

// Eight bytes at a time. A byte's top bit marks it, and carries between bytes arise only once one is marked.
bool IsPlain(std::string_view text) {
  uint64_t marks = 0;
  for (; text.size() >= kWordBytes; text.remove_prefix(kWordBytes)) {
    uint64_t word = 0;
    std::memcpy(&word, text.data(), kWordBytes);
    marks |= word | (word + kEachByte) | (word - ' ' * kEachByte) | ((word ^ '"' * kEachByte) - kEachByte) |
             ((word ^ '\\' * kEachByte) - kEachByte);
  }
  return (marks & 0x80 * kEachByte) == 0 && std::ranges::none_of(text, NeedsEscaping);
}

// The eight decimal digits of a number, as values from 0 to 9, the first in the lowest byte. Each step halves every
// group of digits at once, dividing by a multiplication.
uint64_t EightDigits(uint64_t number) {
  const uint64_t fours = number / 10'000 | number % 10'000 << 32;
  const uint64_t upper_twos = fours * 10'486 >> 20 & 0x0000007F0000007F;
  const uint64_t twos = upper_twos | (fours - 100 * upper_twos) << 16;
  const uint64_t upper_ones = twos * 103 >> 10 & 0x000F000F000F000F;
  return upper_ones | (twos - 10 * upper_ones) << 8;
}

void WriteWord(char* out, uint64_t word) { std::memcpy(out, &word, kWordBytes); }

// As "%.7g" from 1e-4 to 1e7, which holds the usual times, and with no loop over the digits. A database's six digits
// come back exactly. benchmarks/text_bench.cc times it beside the libraries. Returns the end.
char* WriteSevenDigits(double number, char* out) {
  static constexpr std::array kPowersOfTen = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10};
  size_t decimals = 0;
#pragma GCC unroll 10
  for (size_t i = 0; i + 1 < kPowersOfTen.size(); ++i) decimals += number * kPowersOfTen[i] < 1e6 ? 1U : 0U;
  uint32_t rounded = (static_cast<uint32_t>(2 * number * kPowersOfTen[decimals]) + 1) / 2;
  if (decimals == 0) return std::to_chars(out, out + kRoomForNumber, rounded).ptr;
  if (rounded == 10'000'000) {
    rounded /= 10;
    --decimals;
  }

  const uint64_t digits = EightDigits(rounded) >> 8;
  const size_t significant = kWordBytes - static_cast<size_t>(std::countl_zero(digits)) / 8;
  const uint64_t text = digits + '0' * kEachByte;
  if (decimals >= 7) {
    std::ranges::copy(std::string_view("0.000"), out);
    char* const first = out + 2 + (decimals - 7);
    WriteWord(first, text);
    return first + significant;
  }
  const size_t point = 7 - decimals;
  WriteWord(out, text);
  WriteWord(out + point, text >> 8 * point << 8 | '.');
  return out + (significant > point ? significant + 1 : point);
}

}  // namespace

void JsonWriter::Flush(std::initializer_list<std::string_view> then) {
  out_.append(buffer_.data(), std::exchange(used_, 0));
  for (const std::string_view text : then) out_ += text;
}

void JsonWriter::Open(char bracket) {
  Start(std::string_view(&bracket, 1));
  needs_comma_ = false;
  ++depth_;
}

void JsonWriter::Close(char bracket) {
  Put(std::string_view(&bracket, 1));
  needs_comma_ = --depth_ > 0;
  if (depth_ == 0) Flush({"\n"});
}

void JsonWriter::Value(std::string_view text) {
  if (IsPlain(text)) return Start("\"", text, "\"");
  Start(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

char* JsonWriter::StartNumber() {
  Start("");
  if (buffer_.size() - used_ < kRoomForNumber) Flush({});
  return buffer_.data() + used_;
}

void JsonWriter::EndNumber(const char* end) { used_ = static_cast<size_t>(end - buffer_.data()); }

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Start("null");
  char* const first = StartNumber();
  if (number >= 1e-4 && number < 1e7) return EndNumber(WriteSevenDigits(number, first));
  EndNumber(std::to_chars(first, first + kRoomForNumber, number, std::chars_format::general, 7).ptr);
}

void JsonWriter::WriteInteger(int64_t number) {
  char* const first = StartNumber();
  EndNumber(std::to_chars(first, first + kRoomForNumber, number).ptr);
}

}  // namespace firstpick
