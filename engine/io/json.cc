#include "engine/io/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace firstpick {

void JsonWriter::Start(std::string_view text) {
  if (std::exchange(needs_comma_, true)) out_ += ',';
  out_ += text;
}

void JsonWriter::Open(std::string_view bracket) {
  Start(bracket);
  needs_comma_ = false;
  ++depth_;
}

void JsonWriter::Close(char bracket) {
  out_ += bracket;
  needs_comma_ = --depth_ > 0;
  if (depth_ == 0) out_ += '\n';
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  Start("\"");
  out_.append(name).append("\":");
  needs_comma_ = false;
  return *this;
}

void JsonWriter::Value(std::string_view text) {
  // Nearly all are names and keys, and a batch has microseconds for a line.
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    Start("\"");
    out_.append(text) += '"';
    return;
  }
  Start(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Start("null");
  std::array<char, 32> text{};
  // A database's six digits come back exactly.
  Start({text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 7).ptr});
}

}  // namespace firstpick
