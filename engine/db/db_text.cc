#include "engine/db/db_text.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "engine/base/byte_source.h"
#include "engine/base/file.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

constexpr size_t kMaxTextBytes = size_t{2} << 30;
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
  FP_ASSIGN_OR_RETURN(const std::unique_ptr<ByteSource> source, OpenText(path));
  DbText text;
  // Only a regular file has a size, and only that can be read twice.
  std::error_code error;
  if (const size_t size = std::filesystem::file_size(path, error); !error) {
    text.bytes.reserve(std::min(size, kMaxTextBytes));
    FP_ASSIGN_OR_RETURN(text.had_byte_order_mark, StartsWithByteOrderMark(path));
  }
  std::vector<char> chunk(size_t{1} << 16);
  while (text.bytes.size() <= kMaxTextBytes) {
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
  return BadInput("%s: over the limit of 2 GiB of text", path);
}

std::vector<DbLine> SplitDbLines(std::string_view bytes) {
  std::vector<DbLine> lines;
  int64_t number = 0;
  while (!bytes.empty()) {
    std::string_view rest = TakeUntil(bytes, '\n');
    do {
      const std::string_view line = rest.substr(0, std::min(rest.find('\r'), rest.size()) + 1);
      rest.remove_prefix(line.size());
      ++number;
      std::string_view text = line;
      ConsumePrefix(text, kUtf8Mark);
      if (text = Trim(text); !text.empty()) lines.push_back({number, line, text});
    } while (!rest.empty());
  }
  return lines;
}

}  // namespace firstpick
