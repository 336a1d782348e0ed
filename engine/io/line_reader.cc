#include "engine/io/line_reader.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

// A log that was truncated while its program ran starts with a long hole, but /dev/zero has no end at all.
constexpr size_t kMaxSkippedBytes = size_t{2} << 30;

class LineSplitter {
 public:
  LineSplitter(std::string_view path, const LineVisitor& visit) : path_(path), visit_(visit) {}

  absl::Status Add(std::string_view piece) {
    const bool has_return = piece.find('\r') != std::string_view::npos;
    while (!piece.empty()) {
      if (std::exchange(after_return_, false) && ConsumePrefix(piece, "\n")) continue;
      size_t end = piece.find('\n');
      if (has_return) end = std::min(end, piece.substr(0, end).find('\r'));
      if (end == std::string_view::npos) return Hold(piece);
      after_return_ = piece[end] == '\r';
      FP_RETURN_IF_ERROR(Emit(piece.substr(0, after_return_ ? end + 1 : end)));
      piece.remove_prefix(end + 1);
    }
    return absl::OkStatus();
  }

  absl::Status Finish() { return held_bytes_ > 0 ? Emit("") : absl::OkStatus(); }

 private:
  // Keeps the start of a line whose end is in a later piece.
  absl::Status Hold(std::string_view part) {
    if (held_bytes_ == 0) held_.clear();
    held_bytes_ += part.size();
    if (held_bytes_ <= kMaxLineBytes) held_ += part;
    if (held_bytes_ <= kMaxSkippedBytes) return absl::OkStatus();
    return BadInput("%s:%d: the line has not ended after 2 GiB", path_, number_ + 1);
  }

  absl::Status Emit(std::string_view bytes) {
    ++number_;
    const size_t held = std::exchange(held_bytes_, 0);
    if (held + bytes.size() > kMaxLineBytes) return visit_({number_, {}, true});
    if (held > 0) bytes = held_.append(bytes);
    return visit_(LineOf(number_, bytes));
  }

  std::string_view path_;
  const LineVisitor& visit_;
  int64_t number_ = 0;
  std::string held_;
  size_t held_bytes_ = 0;  // more than `held_` has, of a line that is too long
  bool after_return_ = false;
};

}  // namespace

Line LineOf(int64_t number, std::string_view bytes) {
  return {number, Trim(WithoutByteOrderMark(bytes)), false, bytes};
}

absl::Status ForEveryLine(TextSource& source, const LineVisitor& visit, const std::function<void()>& before_waiting) {
  LineSplitter splitter(source.path(), visit);
  while (true) {
    if (before_waiting) before_waiting();
    FP_ASSIGN_OR_RETURN(const std::string_view piece, source.Next());
    if (piece.empty()) return splitter.Finish();
    FP_RETURN_IF_ERROR(splitter.Add(piece));
  }
}

absl::Status ForEachLine(const std::string& path, const LineVisitor& visit, const std::function<void()>& before_waiting,
                         const InputLimits& limits) {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, limits));
  const auto filter = [&](const Line& line) {
    return line.IsBlank() || line.IsComment() ? absl::OkStatus() : visit(line);
  };
  return ForEveryLine(source, filter, before_waiting);
}

}  // namespace firstpick
