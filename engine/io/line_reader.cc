#include "engine/io/line_reader.h"

#include <cstring>
#include <memory>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/byte_source.h"

namespace firstpick {
namespace {

constexpr size_t kReadAhead = size_t{1} << 16;
// A log that was truncated while its program ran starts with a long hole, but /dev/zero has no end at all.
constexpr size_t kMaxSkippedBytes = size_t{2} << 30;

// Rewrites CRLF and CR as LF, in place, across the ends of chunks.
class LineEndings {
 public:
  size_t Normalise(char* bytes, size_t size) {
    if (!after_cr_ && std::memchr(bytes, '\r', size) == nullptr) return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; ++i) {
      const char byte = bytes[i];
      if (byte != '\n' || !after_cr_) bytes[kept++] = byte == '\r' ? '\n' : byte;
      after_cr_ = byte == '\r';
    }
    return kept;
  }

 private:
  bool after_cr_ = false;
};

}  // namespace

absl::Status ForEachLine(const std::string& path, const std::function<absl::Status(const Line&)>& visit,
                         const std::function<void()>& before_waiting, const InputLimits& limits) {
  FP_ASSIGN_OR_RETURN(const std::unique_ptr<ByteSource> source, OpenText(path, limits));
  const auto buffer = std::make_unique_for_overwrite<std::array<char, kMaxLineBytes + kReadAhead>>();
  LineEndings endings;
  int64_t number = 0;
  size_t held = 0;
  size_t skipped = 0;  // of a line that is too long

  const auto emit = [&](std::string_view text) {
    ++number;
    if (std::exchange(skipped, 0) > 0 || text.size() > kMaxLineBytes) return visit({number, {}, true});
    // Files joined with `cat` carry byte-order marks in the middle.
    ConsumePrefix(text, "\xEF\xBB\xBF");
    text = Trim(text);
    return text.empty() || text.front() == '#' ? absl::OkStatus() : visit({number, text, false});
  };

  while (true) {
    if (before_waiting) before_waiting();
    FP_ASSIGN_OR_RETURN(const size_t count, source->Read(buffer->data() + held, kReadAhead));
    if (count == 0) return emit({buffer->data(), held});
    std::string_view rest(buffer->data(), held + endings.Normalise(buffer->data() + held, count));
    for (size_t end = rest.find('\n', held); end != std::string_view::npos; end = rest.find('\n')) {
      FP_RETURN_IF_ERROR(emit(rest.substr(0, end)));
      rest.remove_prefix(end + 1);
    }
    if (rest.size() > kMaxLineBytes) {
      skipped += rest.size();
      if (skipped > kMaxSkippedBytes) return BadInput("%s:%d: the line has not ended after 2 GiB", path, number + 1);
      held = 0;
    } else {
      std::memmove(buffer->data(), rest.data(), rest.size());
      held = rest.size();
    }
  }
}

}  // namespace firstpick
