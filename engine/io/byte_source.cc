#include "engine/io/byte_source.h"

#include <archive.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <cerrno>
#include <utility>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/input_limits.h"

namespace firstpick {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 16;
// libarchive waits for this many bytes before it says that a file is not packed.
constexpr size_t kLongestSignature = 14;
constexpr char kFirstOfGzip = '\x1F';  // a control character, with which no text starts

}  // namespace

ByteSource::ByteSource(FileDescriptor file, std::string path, int64_t max_packing_ratio)
    : file_(std::move(file)),
      path_(std::move(path)),
      max_packing_ratio_(max_packing_ratio),
      buffer_(kPieceBytes, '\0'),
      archive_(archive_read_new(), archive_read_free) {}

absl::StatusOr<std::unique_ptr<ByteSource>> ByteSource::Open(const std::string& path, int64_t max_packing_ratio) {
  FP_ASSIGN_OR_RETURN(FileDescriptor file, path == "-" ? FileDescriptor(dup(STDIN_FILENO)) : OpenForReading(path));
  std::unique_ptr<ByteSource> source(new ByteSource(std::move(file), path, max_packing_ratio));
  if (source->archive_ == nullptr) return absl::ResourceExhaustedError("out of memory");
  FP_RETURN_IF_ERROR(source->Start());
  return source;
}

absl::Status ByteSource::Start() {
  Fill();
  errno = 0;
  if (unread_.starts_with(kFirstOfGzip)) {
    gzip_.reset(new z_stream{}, [](z_stream* stream) {
      inflateEnd(stream);
      delete stream;
    });
    constexpr int kGzipOnly = 16;
    return inflateInit2(gzip_.get(), kGzipOnly + MAX_WBITS) == Z_OK ? absl::OkStatus() : Failure();
  }
  archive* const reader = archive_.get();
  // Whoever sends a short line down a pipe waits for the answer before sending more.
  if (unread_.size() >= kLongestSignature || !unread_.ends_with('\n')) {
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
  }
  archive_read_support_format_empty(reader);
  archive_read_support_format_raw(reader);
  const auto read = [](archive*, void* client, const void** bytes) -> la_ssize_t {
    auto& self = *static_cast<ByteSource*>(client);
    if (self.unread_.empty()) self.Fill();
    *bytes = self.buffer_.data();
    return self.read_status_.ok() ? std::ssize(std::exchange(self.unread_, {})) : -1;
  };
  archive_entry* entry = nullptr;
  if (archive_read_open(reader, this, nullptr, read, nullptr) != ARCHIVE_OK ||
      archive_read_next_header(reader, &entry) < ARCHIVE_OK) {
    return Failure();
  }
  const bool lacks_signature = !packed() && file_ended_ && WithoutPackingSuffix(path_) != path_;
  return lacks_signature ? Failure() : absl::OkStatus();
}

void ByteSource::Fill() {
  if (file_ended_ || !read_status_.ok()) return;
  const absl::StatusOr<size_t> count = ReadSome(file_, path_, buffer_.data(), buffer_.size());
  read_status_ = count.status();
  unread_ = std::string_view(buffer_).substr(0, count.value_or(0));
  bytes_read_ += std::ssize(unread_);
  file_ended_ = unread_.empty();
}

absl::Status ByteSource::Failure() const {
  if (!read_status_.ok()) return read_status_;
  // The unpackers' own errors do not tell this from damage.
  if (errno == ENOMEM) return TooLargeForMemory(path_);
  return absl::DataLossError(path_ + (file_ended_ ? ": the packed file is cut short" : ": the packed file is damaged"));
}

absl::StatusOr<std::string_view> ByteSource::Next() {
  errno = 0;
  FP_ASSIGN_OR_RETURN(const std::string_view bytes, gzip_ ? NextByZlib() : NextByLibarchive());
  const int64_t taken = gzip_ ? bytes_read_ - std::ssize(unread_) : archive_filter_bytes(archive_.get(), -1);
  if (packed() && bytes_given_ > kAlwaysUnpackedBytes + max_packing_ratio_ * taken) {
    return BadInput("%s: unpacks to more than the limit of %s times its size; if that is right, unpack it first", path_,
                    GroupDigits(max_packing_ratio_));
  }
  bytes_given_ += std::ssize(bytes);
  return bytes;
}

absl::StatusOr<std::string_view> ByteSource::NextByLibarchive() {
  if (archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY) return std::string_view();
  const void* bytes = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  const int result = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
  // libarchive passes over whatever follows a whole stream, such as the first bytes of another.
  if (result == ARCHIVE_EOF && archive_filter_bytes(archive_.get(), -1) == bytes_read_) return std::string_view();
  if (result != ARCHIVE_OK) return Failure();
  return std::string_view(static_cast<const char*>(bytes), size);
}

absl::StatusOr<std::string_view> ByteSource::NextByZlib() {
  z_stream& stream = *gzip_;
  unpacked_.resize(kPieceBytes);
  while (true) {
    stream.next_in = reinterpret_cast<const Bytef*>(unread_.data());
    stream.avail_in = static_cast<uInt>(unread_.size());
    stream.next_out = reinterpret_cast<Bytef*>(unpacked_.data());
    stream.avail_out = kPieceBytes;
    within_gzip_member_ |= !unread_.empty();
    const int result = inflate(&stream, Z_NO_FLUSH);
    unread_.remove_prefix(unread_.size() - stream.avail_in);
    if (result == Z_STREAM_END) {
      within_gzip_member_ = false;
      inflateReset(&stream);
    } else if (result != Z_OK && result != Z_BUF_ERROR) {
      return Failure();
    }
    if (stream.avail_out < kPieceBytes) return std::string_view(unpacked_).substr(0, kPieceBytes - stream.avail_out);
    if (unread_.empty()) Fill();
    if (!unread_.empty()) continue;
    if (within_gzip_member_ || !read_status_.ok()) return Failure();
    return std::string_view();
  }
}

bool ByteSource::packed() const { return gzip_ != nullptr || archive_filter_count(archive_.get()) > 1; }

int64_t ByteSource::file_bytes() const {
  struct stat facts{};
  return fstat(file_.get(), &facts) == 0 ? facts.st_size : 0;
}

std::string_view WithoutPackingSuffix(std::string_view name) {
  for (const std::string_view suffix : kPackingSuffixes) {
    if (ConsumeSuffix(name, suffix)) break;
  }
  return name;
}

}  // namespace firstpick
