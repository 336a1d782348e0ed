// Small pieces that many outputs share.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/io/json.h"

namespace firstpick::output {

// One object on a line, with the fields that `fill(json)` writes.
template <typename Fill>
std::string JsonLine(const Fill& fill) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] { fill(json); });
  return out;
}

// "12.5%", or "-" for nothing.
std::string FormatPercent(std::optional<double> share, int decimals = 1);

// `text` as one word of a POSIX shell.
std::string ShellWord(std::string_view text);

// `text` as one cell, which a spreadsheet will not run as a formula.
std::string CsvText(const std::string& text);

// Lines that fit a terminal. The first starts with `label`, and the others are indented as far.
void AppendWrapped(std::string& out, std::string_view label, std::string_view text);

}  // namespace firstpick::output
