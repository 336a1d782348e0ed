#include "engine/io/text_source.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

// UTF-16 has a zero byte in each ASCII character, and UTF-8 has none. This many bytes tell one from the other.
constexpr size_t kTellingLength = 20;

bool IsPlainAscii(char c) { return c >= ' ' && c <= '~'; }

absl::Status MixedEncodings(std::string_view path, int64_t line, std::string_view found, std::string_view expected) {
  return BadInput("%s:%d: this line is in %s, but the file starts as %s; save it in one encoding, as UTF-8", path, line,
                  found, expected);
}

}  // namespace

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

absl::StatusOr<bool> TextSource::StartsWith(std::string_view prefix) {
  while (!ended_ && pending_.size() < prefix.size() && prefix.starts_with(pending_)) {
    FP_ASSIGN_OR_RETURN(const std::string_view more, bytes_->Next());
    pending_ += more;
    ended_ = more.empty();
  }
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
    FP_RETURN_IF_ERROR(Convert(ended_));
    if (!text_.empty() || ended_) return text_;
    FP_ASSIGN_OR_RETURN(const std::string_view more, bytes_->Next());
    pending_ += more;
    ended_ = more.empty();
  }
}

absl::Status TextSource::Convert(bool at_end) {
  // Read as UTF-16, ASCII is a valid run of Chinese, so only a line feed with no zero beside it gives it away.
  size_t good = 0;
  for (; good < pending_.size(); ++good) {
    const bool ends_line = pending_[good] == '\n' || pending_[good] == '\r';
    if (plain_run_ >= kTellingLength && ends_line && pending_.compare(good + 1, 1, "\0", 1) != 0) break;
    plain_run_ = IsPlainAscii(pending_[good]) ? plain_run_ + 1 : 0;
  }
  const bool mixed = good < pending_.size() || (at_end && plain_run_ >= kTellingLength);

  text_.resize(2 * good);
  char* in = pending_.data();
  char* out = text_.data();
  size_t room = text_.size();
  const bool valid = iconv(converter_.get(), &in, &good, &out, &room) == 0 || errno == EINVAL;
  text_.resize(text_.size() - room);
  pending_.erase(0, static_cast<size_t>(in - pending_.data()));
  line_ += std::ranges::count(text_, '\n');
  if (mixed) return MixedEncodings(path(), line_, "UTF-8", "UTF-16");
  return valid ? absl::OkStatus() : BadInput("%s:%d: not valid UTF-16", path(), line_);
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

absl::Status CheckNotUtf16(std::string_view bytes, std::string_view path, int64_t line) {
  size_t run = 0;
  for (size_t i = 1; i < bytes.size() && run < kTellingLength; ++i) {
    const bool alternates = bytes[i] == '\0' ? IsPlainAscii(bytes[i - 1]) : IsPlainAscii(bytes[i]) && bytes[i - 1] == 0;
    run = alternates ? run + 1 : 0;
  }
  if (run < kTellingLength) return absl::OkStatus();
  if (line == 1) return BadInput("%s:1: the file is in UTF-16 with no byte-order mark; save it as UTF-8", path);
  return MixedEncodings(path, line, "UTF-16", "UTF-8");
}

}  // namespace firstpick
