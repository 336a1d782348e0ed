#include "engine/io/text_source.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {

absl::StatusOr<TextSource> TextSource::Open(const std::string& path, const InputLimits& limits) {
  FP_ASSIGN_OR_RETURN(std::unique_ptr<ByteSource> bytes, ByteSource::Open(path, limits.max_packing_ratio));
  TextSource source(std::move(bytes), limits.max_bytes);
  for (const std::string_view mark : {"\xFF\xFE", "\xFE\xFF"}) {
    FP_ASSIGN_OR_RETURN(const bool marked, source.StartsWith(mark));
    if (!marked) continue;
    const iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<intptr_t>(converter) == -1) return SystemError(path, "convert UTF-16");
    source.converter_ = {converter, iconv_close};
  }
  if (source.bytes_->file_bytes() / (source.is_utf16() ? 2 : 1) > limits.max_bytes) return source.TooLarge();
  return source;
}

absl::Status TextSource::ReadMore() {
  FP_ASSIGN_OR_RETURN(const std::string_view more, bytes_->Next());
  pending_ += more;
  ended_ = more.empty();
  return absl::OkStatus();
}

absl::StatusOr<bool> TextSource::StartsWith(std::string_view prefix) {
  while (!ended_ && pending_.size() < prefix.size() && prefix.starts_with(pending_)) FP_RETURN_IF_ERROR(ReadMore());
  return pending_.starts_with(prefix);
}

absl::StatusOr<std::string_view> TextSource::Next() {
  std::string_view text;
  if (is_utf16()) {
    FP_ASSIGN_OR_RETURN(text, NextConverted());
  } else if (!pending_.empty()) {
    text = text_ = std::exchange(pending_, {});
  } else if (!ended_) {
    FP_ASSIGN_OR_RETURN(text, bytes_->Next());
    ended_ = text.empty();
  }
  given_ += std::ssize(text);
  if (given_ > max_bytes_) return TooLarge();
  return text;
}

absl::StatusOr<std::string_view> TextSource::NextConverted() {
  while (true) {
    text_.resize(2 * pending_.size());
    char* in = pending_.data();
    char* out = text_.data();
    size_t left = pending_.size();
    size_t room = text_.size();
    const bool valid = iconv(converter_.get(), &in, &left, &out, &room) == 0 || errno == EINVAL;
    text_.resize(text_.size() - room);
    // Lines that were added in UTF-8 pass for Chinese, but their line feed has no zero beside it.
    if (!text_.empty()) ends_as_utf8_ = in[-1] == '\n' && in[-2] != '\0';
    pending_.erase(0, pending_.size() - left);
    line_ += std::ranges::count(text_, '\n');
    if (!valid || (ended_ && (ends_as_utf8_ || !pending_.empty()))) {
      return BadInput("%s:%d: the file starts as UTF-16, but this line is not; save it as UTF-8", path(), line_);
    }
    if (!text_.empty() || ended_) return text_;
    FP_RETURN_IF_ERROR(ReadMore());
  }
}

absl::StatusOr<std::string> TextSource::ReadAll() {
  std::string all;
  while (true) {
    FP_ASSIGN_OR_RETURN(const std::string_view text, Next());
    if (text.empty()) return all;
    all += text;
  }
}

absl::Status TextSource::TooLarge() const {
  return BadInput("%s: larger than the limit of %s of text", path(), FormatBytes(max_bytes_));
}

}  // namespace firstpick
