// A find-db opened for checking and rewriting. Unlike FindDb it keeps every line's bytes, and little else: a line is
// parsed anew each time that it is read.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/text_map.h"
#include "engine/db/record_parser.h"
#include "engine/db/store.h"

namespace firstpick {

class DbDocument {
 public:
  // Of lines with one key, the first of the highest standing counts.
  enum class Standing : uint8_t {
    kUnusable,
    kPrediction,  // all its entries are predictions
    kMisspelled,  // a record whose key MIOpen never finds
    kForeign,     // a whole record of a problem that firstpick does not know, such as a fused one
    kRecord,
  };

  struct StoredLine {
    bool counts() const { return standing != Standing::kUnusable && yields_to == 0; }

    std::string_view bytes;
    std::string_view key;  // as MIOpen spells it; empty if the line has none
    uint32_t number = 0;
    uint32_t yields_to = 0;  // the number of a line that counts in its place
    Standing standing = Standing::kUnusable;
    bool too_long = false;
  };

  // One for each thread.
  class Reader {
   public:
    explicit Reader(const DbDocument& document) : document_(document), parser_(document.side_file_) {}

    // Has the faults of spelling too, and no entries if the line does not count. Valid until the next call.
    ParsedLine& Read(size_t index);

   private:
    const DbDocument& document_;
    RecordParser parser_;
  };

  // Fails as FindDb::Load does.
  static absl::StatusOr<std::unique_ptr<const DbDocument>> Load(const std::string& path);

  // The lines that are not blank.
  size_t size() const { return lines_.size(); }
  const StoredLine& operator[](size_t index) const { return lines_[index]; }

  const std::string& path() const { return path_; }
  const Measurements& measurements() const { return measurements_; }
  int64_t records() const { return records_; }
  int64_t predicted_records() const { return predicted_records_; }
  bool HasSolver(std::string_view name) const { return solver_names_.contains(name); }

 private:
  class Loader;

  std::string path_;
  SideFile side_file_;
  Measurements measurements_;
  bool is_utf16_ = false;
  std::deque<std::string> blocks_;  // which the lines point into
  std::deque<StoredLine> lines_;
  TextMap<bool> solver_names_;
  int64_t records_ = 0;
  int64_t predicted_records_ = 0;
};

}  // namespace firstpick
