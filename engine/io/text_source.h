// The text of a file as a stream of UTF-8, however it was packed or encoded. All that knows of encodings is here.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/byte_source.h"
#include "engine/io/input_limits.h"

namespace firstpick {

class TextSource {
 public:
  // "-" is standard input. iconv converts a file that starts with UTF-16's byte-order mark; all other bytes pass as
  // they are. Passing a limit is an InvalidArgument error, which comes at once if the file's size foretells it.
  static absl::StatusOr<TextSource> Open(const std::string& path, const InputLimits& limits = kStreamLimits);

  // As ByteSource::Next. UTF-16 that is not valid is an error with the line.
  absl::StatusOr<std::string_view> Next();
  absl::StatusOr<std::string> ReadAll();
  // Looks at the unpacked bytes, before the first call of Next. It waits for no more than it takes to tell.
  absl::StatusOr<bool> StartsWith(std::string_view prefix);

  const ByteSource& bytes() const { return *bytes_; }
  const std::string& path() const { return bytes_->path(); }
  bool is_utf16() const { return converter_ != nullptr; }

 private:
  TextSource(std::unique_ptr<ByteSource> bytes, int64_t max_bytes) : bytes_(std::move(bytes)), max_bytes_(max_bytes) {}

  absl::Status ReadMore();
  absl::StatusOr<std::string_view> NextConverted();
  absl::Status TooLarge() const;

  std::unique_ptr<ByteSource> bytes_;
  int64_t max_bytes_;
  int64_t given_ = 0;
  bool ended_ = false;
  std::string pending_;  // bytes that were read and not yet given
  std::string text_;
  std::unique_ptr<void, int (*)(void*)> converter_{nullptr, nullptr};
  int64_t line_ = 1;           // of UTF-16
  bool ends_as_utf8_ = false;  // what was converted so far
};

// UTF-8's mark can start any line of files that were joined, and any text that was pasted.
constexpr std::string_view WithoutByteOrderMark(std::string_view text) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace firstpick
