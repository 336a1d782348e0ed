#include "engine/db/db_text.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/text_source.h"

namespace firstpick {

absl::StatusOr<DbText> ReadDbText(const std::string& path) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
  DbText text;
  FP_ASSIGN_OR_RETURN(text.bytes, source.ReadAll());
  text.had_byte_order_mark = source.is_utf16();
  return text;
}

std::optional<DbLine> DbLines::Next() {
  while (!before_feed_.empty() || !rest_.empty()) {
    if (before_feed_.empty()) before_feed_ = TakeUntil(rest_, '\n');
    const std::string_view line = before_feed_.substr(0, std::min(before_feed_.find('\r'), before_feed_.size()) + 1);
    before_feed_.remove_prefix(line.size());
    ++number_;
    std::string_view text = WithoutByteOrderMark(line);
    if (text = Trim(text); !text.empty()) return DbLine{number_, line, text};
  }
  return std::nullopt;
}

absl::Status TooManyKeylessLines(const std::string& path, int64_t line) {
  return BadInput("%s:%d: not a find-db: more than the limit of %s lines have no key", path, line,
                  GroupDigits(kMaxKeylessLines));
}

absl::Status OutOfMemory(const std::string& path) {
  return absl::ResourceExhaustedError(path + ": too large for the memory that this process may use");
}

}  // namespace firstpick
