// A database's text in memory, cut into lines that keep their bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace firstpick {

struct DbText {
  std::string bytes;                 // unpacked, in UTF-8, without a leading byte-order mark
  bool had_byte_order_mark = false;  // which MIOpen takes for a part of the first key
  std::string cut_short;             // why a damaged archive ends early
};

// Opens files as OpenText does, within kDatabaseLimits.
absl::StatusOr<DbText> ReadDbText(const std::string& path);

struct DbLine {
  int64_t number = 0;      // as ForEachLine counts
  std::string_view bytes;  // without the line feed, but with any carriage return
  std::string_view text;   // trimmed
};

// Gives the lines that are not blank.
class DbLines {
 public:
  explicit DbLines(std::string_view bytes) : rest_(bytes) {}

  std::optional<DbLine> Next();

 private:
  std::string_view rest_;
  std::string_view before_feed_;  // what is left of the text up to a line feed, which carriage returns may divide
  int64_t number_ = 0;
};

// Errors that the readers of databases share.
absl::Status TooManyKeylessLines(const std::string& path, int64_t line);
absl::Status OutOfMemory(const std::string& path);

}  // namespace firstpick
