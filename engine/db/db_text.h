// A database's text in memory, cut into lines that keep their bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

struct DbText {
  std::string bytes;                 // unpacked, in UTF-8, without a leading byte-order mark
  bool had_byte_order_mark = false;  // which MIOpen takes for a part of the first key
  std::string cut_short;             // why a damaged archive ends early
};

// Opens files as OpenText does, up to 2 GiB of text.
absl::StatusOr<DbText> ReadDbText(const std::string& path);

struct DbLine {
  int64_t number = 0;      // as ForEachLine counts
  std::string_view bytes;  // without the line feed, but with any carriage return
  std::string_view text;   // trimmed
};

// The lines that are not blank.
std::vector<DbLine> SplitDbLines(std::string_view bytes);

}  // namespace firstpick
