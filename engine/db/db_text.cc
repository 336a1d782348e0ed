#include "engine/db/db_text.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/byte_source.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

absl::StatusOr<bool> StartsWithByteOrderMark(const std::string& path) {
  FP_ASSIGN_OR_RETURN(const FileDescriptor file, OpenForReading(path));
  std::array<char, 3> buffer{};
  FP_ASSIGN_OR_RETURN(const size_t count, ReadSome(file, path, buffer.data(), buffer.size()));
  const std::string_view start(buffer.data(), count);
  return start == kUtf8Mark || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
}

}  // namespace

absl::StatusOr<DbText> ReadDbText(const std::string& path) {
  FP_ASSIGN_OR_RETURN(const std::unique_ptr<ByteSource> source, OpenText(path, kDatabaseLimits));
  DbText text;
  // Only a regular file has a size, and only that can be read twice.
  std::error_code error;
  if (const size_t size = std::filesystem::file_size(path, error); !error) {
    text.bytes.reserve(std::min<size_t>(size, kDatabaseLimits.max_bytes));
    FP_ASSIGN_OR_RETURN(text.had_byte_order_mark, StartsWithByteOrderMark(path));
  }
  std::vector<char> chunk(size_t{1} << 16);
  while (true) {
    const absl::StatusOr<size_t> count = source->Read(chunk.data(), chunk.size());
    if (absl::IsDataLoss(count.status()) && !text.bytes.empty()) {
      text.cut_short = MessageOf(count.status()).substr(path.size() + 2);
      text.bytes.resize(text.bytes.rfind('\n') + 1);
      return text;
    }
    if (!count.ok()) return count.status();
    if (*count == 0) return text;
    text.bytes.append(chunk.data(), *count);
  }
}

std::optional<DbLine> DbLines::Next() {
  while (!before_feed_.empty() || !rest_.empty()) {
    if (before_feed_.empty()) before_feed_ = TakeUntil(rest_, '\n');
    const std::string_view line = before_feed_.substr(0, std::min(before_feed_.find('\r'), before_feed_.size()) + 1);
    before_feed_.remove_prefix(line.size());
    ++number_;
    std::string_view text = line;
    ConsumePrefix(text, kUtf8Mark);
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
