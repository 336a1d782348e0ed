#include "engine/io/byte_source.h"

#include <bzlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

constexpr size_t kChunk = size_t{1} << 16;
constexpr std::string_view kBzip2Mark = "BZh";
constexpr std::string_view kLittleEndianMark = "\xFF\xFE";
constexpr std::string_view kBigEndianMark = "\xFE\xFF";

absl::Status TooLarge(std::string_view path, int64_t max_bytes) {
  return BadInput("%s: larger than the limit of %s of text", path, FormatBytes(max_bytes));
}

class FileSource final : public ByteSource {
 public:
  FileSource(FileDescriptor file, std::string path) : file_(std::move(file)), path_(std::move(path)) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override { return ReadSome(file_, path_, buffer, size); }

 private:
  FileDescriptor file_;
  std::string path_;
};

// Lets the first bytes of a stream be examined before they are read.
class PeekSource final : public ByteSource {
 public:
  explicit PeekSource(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}

  // Reads no further than it takes to tell, so that a pipe with a short first line is not waited for.
  absl::StatusOr<bool> StartsWith(std::string_view prefix) {
    while (head_.size() < prefix.size() && prefix.starts_with(head_)) {
      char next = 0;
      FP_ASSIGN_OR_RETURN(const size_t count, inner_->Read(&next, 1));
      if (count == 0) break;
      head_ += next;
    }
    return head_.starts_with(prefix);
  }

  absl::StatusOr<bool> Consume(std::string_view prefix) {
    FP_ASSIGN_OR_RETURN(const bool found, StartsWith(prefix));
    if (found) head_.erase(0, prefix.size());
    return found;
  }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    if (head_.empty()) return inner_->Read(buffer, size);
    const size_t count = head_.copy(buffer, size);
    head_.erase(0, count);
    return count;
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string head_;
};

// Reads one or several concatenated streams, as parallel compressors write them.
class Bzip2Source final : public ByteSource {
 public:
  Bzip2Source(std::unique_ptr<ByteSource> inner, std::string path, int64_t max_ratio)
      : inner_(std::move(inner)), path_(std::move(path)), max_ratio_(max_ratio) {}
  Bzip2Source(const Bzip2Source&) = delete;
  Bzip2Source& operator=(const Bzip2Source&) = delete;
  ~Bzip2Source() override {
    if (in_stream_) BZ2_bzDecompressEnd(&stream_);
  }

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    const auto room = static_cast<unsigned>(std::min(size, kChunk));
    stream_.next_out = buffer;
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0) {
        FP_ASSIGN_OR_RETURN(const size_t count, inner_->Read(packed_.data(), packed_.size()));
        stream_.next_in = packed_.data();
        stream_.avail_in = static_cast<unsigned>(count);
      }
      const bool input_ended = stream_.avail_in == 0;
      if (!in_stream_) {
        if (input_ended) return 0;
        if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) return absl::ResourceExhaustedError("out of memory");
        in_stream_ = true;
      }
      const unsigned offered = stream_.avail_in;
      const int result = BZ2_bzDecompress(&stream_);
      allowance_ += max_ratio_ * (offered - stream_.avail_in) - (room - stream_.avail_out);
      if (allowance_ < 0) {
        return BadInput("%s: unpacks to more than the limit of %s times its size; if that is right, unpack it first",
                        path_, GroupDigits(max_ratio_));
      }
      if (result == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(&stream_);
        in_stream_ = false;
      } else if (result != BZ_OK) {
        return absl::DataLossError(path_ + ": the bzip2 data is damaged");
      } else if (input_ended && stream_.avail_out == room) {
        return absl::DataLossError(path_ + ": the bzip2 data is cut short");
      }
    }
    return room - stream_.avail_out;
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string path_;
  int64_t max_ratio_;
  int64_t allowance_ = kAlwaysUnpackedBytes;
  std::vector<char> packed_ = std::vector<char>(kChunk);
  bz_stream stream_{};
  bool in_stream_ = false;
};

// Keys, commands and solver names are ASCII, so any other character becomes '?'.
class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> inner, bool big_endian)
      : inner_(std::move(inner)), low_byte_(big_endian ? 1 : 0) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    while (held_ < 2) {
      const size_t wanted = 2 * std::min(size, kChunk / 2) - held_;
      FP_ASSIGN_OR_RETURN(const size_t count, inner_->Read(units_.data() + held_, wanted));
      if (count == 0) return 0;
      held_ += count;
    }
    const size_t count = held_ / 2;
    for (size_t i = 0; i < count; ++i) {
      const char low = units_[2 * i + low_byte_];
      buffer[i] = units_[2 * i + 1 - low_byte_] == 0 && (low & 0x80) == 0 ? low : '?';
    }
    units_[0] = units_[held_ - 1];
    held_ %= 2;
    return count;
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  size_t low_byte_;
  std::vector<char> units_ = std::vector<char>(kChunk);
  size_t held_ = 0;
};

class LimitedSource final : public ByteSource {
 public:
  LimitedSource(std::unique_ptr<ByteSource> inner, std::string path, int64_t max_bytes)
      : inner_(std::move(inner)), path_(std::move(path)), max_bytes_(max_bytes) {}

  absl::StatusOr<size_t> Read(char* buffer, size_t size) override {
    FP_ASSIGN_OR_RETURN(const size_t count, inner_->Read(buffer, size));
    given_ += static_cast<int64_t>(count);
    if (given_ > max_bytes_) return TooLarge(path_, max_bytes_);
    return count;
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string path_;
  int64_t max_bytes_;
  int64_t given_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ByteSource>> OpenText(const std::string& path, const InputLimits& limits) {
  FP_ASSIGN_OR_RETURN(FileDescriptor file, path == "-" ? FileDescriptor(dup(STDIN_FILENO)) : OpenForReading(path));
  struct stat facts{};
  const int64_t size = fstat(file.get(), &facts) == 0 ? facts.st_size : 0;
  const auto limited = [&](std::unique_ptr<ByteSource> text,
                           int64_t expected_bytes) -> absl::StatusOr<std::unique_ptr<ByteSource>> {
    if (expected_bytes > limits.max_bytes) return TooLarge(path, limits.max_bytes);
    return std::make_unique<LimitedSource>(std::move(text), path, limits.max_bytes);
  };

  auto source = std::make_unique<PeekSource>(std::make_unique<FileSource>(std::move(file), path));
  FP_ASSIGN_OR_RETURN(const bool packed, source->StartsWith(kBzip2Mark));
  if (packed) {
    source =
        std::make_unique<PeekSource>(std::make_unique<Bzip2Source>(std::move(source), path, limits.max_packing_ratio));
  }
  for (const bool big_endian : {false, true}) {
    FP_ASSIGN_OR_RETURN(const bool wide, source->Consume(big_endian ? kBigEndianMark : kLittleEndianMark));
    if (wide) return limited(std::make_unique<Utf16Source>(std::move(source), big_endian), size / 2);
  }
  FP_RETURN_IF_ERROR(source->Consume("\xEF\xBB\xBF").status());
  return limited(std::move(source), size);
}

bool IsPlainText(std::string_view bytes) {
  return !bytes.starts_with(kBzip2Mark) && !bytes.starts_with(kLittleEndianMark) && !bytes.starts_with(kBigEndianMark);
}

}  // namespace firstpick
