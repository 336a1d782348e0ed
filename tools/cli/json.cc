#include "tools/cli/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/base/text.h"

namespace firstpick::cli {

void JsonWriter::Raw(std::string_view text) {
  if (std::exchange(needs_comma_, true)) out_ += ',';
  out_ += text;
}

void JsonWriter::Open(char bracket) {
  Raw({&bracket, 1});
  needs_comma_ = false;
  ++depth_;
}

void JsonWriter::Close(char bracket) {
  out_ += bracket;
  needs_comma_ = --depth_ > 0;
  if (depth_ == 0) out_ += '\n';
}

JsonWriter& JsonWriter::Key(std::string_view name) {
  Raw("\"");
  out_.append(name).append("\":");
  needs_comma_ = false;
  return *this;
}

void JsonWriter::Value(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    Raw("\"");
    out_.append(text) += '"';
  } else {
    Raw(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Raw("null");
  // A float's shortest form gives a database's six digits back exactly, and does not pad an estimate to seventeen.
  std::array<char, 32> digits{};
  char* const first = digits.data();
  const auto narrow = static_cast<float>(number);
  const char* const end = std::isnormal(narrow) ? std::to_chars(first, first + digits.size(), narrow).ptr
                                                : std::to_chars(first, first + digits.size(), number).ptr;
  Raw({first, end});
}

void JsonWriter::WriteInteger(int64_t number) {
  Raw("");
  AppendInteger(out_, number);
}

}  // namespace firstpick::cli
