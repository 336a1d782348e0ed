// Streams the lines of a text file in constant memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/io/input_limits.h"

namespace firstpick {

inline constexpr size_t kMaxLineBytes = size_t{1} << 20;

struct Line {
  int64_t number = 0;     // from 1
  std::string_view text;  // without surrounding white space
  bool too_long = false;  // beyond kMaxLineBytes; the text is then empty
};

// Calls `visit` for each line that is neither blank nor a `#` comment, and stops at its first error. Lines end in LF,
// CRLF or CR. `before_waiting` runs before each read, so that a filter can flush its answers. Opens files as OpenText.
// A line that has not ended after 2 GiB is an error.
absl::Status ForEachLine(const std::string& path, const std::function<absl::Status(const Line&)>& visit,
                         const std::function<void()>& before_waiting = {}, const InputLimits& limits = kStreamLimits);

}  // namespace firstpick
