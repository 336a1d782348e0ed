// Streams the lines of a text file in constant memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/io/input_limits.h"
#include "engine/io/text_source.h"

namespace firstpick {

inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

struct Line {
  bool IsBlank() const { return text.empty() && !too_long; }
  bool IsComment() const { return text.starts_with('#'); }

  int64_t number = 0;           // from 1
  std::string_view text;        // without surrounding white space or a byte-order mark
  bool too_long = false;        // beyond kMaxLineBytes; the text and the bytes are then empty
  std::string_view bytes = {};  // as read, with any carriage return but no line feed
};

using LineVisitor = std::function<absl::Status(const Line&)>;

// The line that consists of these bytes.
Line LineOf(int64_t number, std::string_view bytes);

// Calls `visit` for every line, and stops at its first error. Lines end in LF, CRLF or CR. `before_waiting` runs before
// each read, so that a filter can flush its answers. A line that has not ended after 2 GiB is an error.
absl::Status ForEveryLine(TextSource& source, const LineVisitor& visit,
                          const std::function<void()>& before_waiting = {});

// The same for the file at `path`, passing over blank lines and `#` comments.
absl::Status ForEachLine(const std::string& path, const LineVisitor& visit,
                         const std::function<void()>& before_waiting = {}, const InputLimits& limits = kStreamLimits);

}  // namespace firstpick
