#include "engine/io/json.h"

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace firstpick {

namespace {

using NumberText = std::array<char, 32>;

// With no branch, the loop is vectorised.
bool NeedsEscaping(std::string_view text) {
  uint8_t found = 0;
  for (const char c : text) found |= static_cast<uint8_t>((c < ' ') | (c > '~') | (c == '"') | (c == '\\'));
  return found != 0;
}

// As "%.7g". std::to_chars takes four times as long for the usual times.
std::string_view SevenDigits(double number, NumberText& text) {
  if (number < 1e-4 || number >= 1e6) {
    return {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 7).ptr};
  }
  double scale = 10;
  int decimals = 1;
  for (; number * scale < 1e6; ++decimals) scale *= 10;
  auto digits = static_cast<uint32_t>(std::lrint(number * scale));
  for (; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
  char* first = text.end();
  for (int place = 0; digits > 0 || place <= decimals; digits /= 10) {
    *--first = static_cast<char>('0' + digits % 10);
    if (++place == decimals) *--first = '.';
  }
  return {first, text.end()};
}

}  // namespace

void JsonWriter::Flush() { out_.append(held_.data(), std::exchange(held_bytes_, 0)); }

inline void JsonWriter::Put(std::string_view text) {
  if (text.size() > held_.size() - held_bytes_) {
    Flush();
    out_ += text;
    return;
  }
  text.copy(held_.data() + std::exchange(held_bytes_, held_bytes_ + text.size()), text.size());
}

void JsonWriter::Start(std::string_view text) {
  if (std::exchange(needs_comma_, true)) Put(",");
  Put(text);
}

void JsonWriter::Open(char bracket) {
  Start({&bracket, 1});
  needs_comma_ = false;
  ++depth_;
}

void JsonWriter::Close(char bracket) {
  Put({&bracket, 1});
  needs_comma_ = --depth_ > 0;
  if (depth_ > 0) return;
  Put("\n");
  Flush();
}

[[gnu::flatten]] JsonWriter& JsonWriter::Key(std::string_view name) {
  Start("\"");
  Put(name);
  Put("\":");
  needs_comma_ = false;
  return *this;
}

void JsonWriter::Value(std::string_view text) {
  if (NeedsEscaping(text))
    return Start(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  Start("\"");
  Put(text);
  Put("\"");
}

void JsonWriter::Value(double number) {
  NumberText text;
  Start(std::isfinite(number) ? SevenDigits(number, text) : "null");
}

template <typename Integer>
void JsonWriter::WriteInteger(Integer number) {
  NumberText text;
  Start({text.data(), std::to_chars(text.begin(), text.end(), number).ptr});
}
template void JsonWriter::WriteInteger(int64_t);
template void JsonWriter::WriteInteger(uint64_t);

}  // namespace firstpick
