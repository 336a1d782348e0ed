#include "engine/io/byte_source.h"

#include <archive.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/input_limits.h"

namespace firstpick {
namespace {

constexpr size_t kPieceBytes = size_t{1} << 16;
// libarchive waits for this many bytes before it says that a file is not packed.
constexpr size_t kLongestSignature = 14;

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
  archive* const reader = archive_.get();
  // Whoever sends a short line down a pipe waits for the answer before sending more.
  if (unread_.size() >= kLongestSignature || !unread_.ends_with('\n')) {
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_gzip(reader);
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
  return absl::DataLossError(path_ + (file_ended_ ? ": the packed file is cut short" : ": the packed file is damaged"));
}

absl::StatusOr<std::string_view> ByteSource::Next() {
  if (archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY) return std::string_view();
  const void* bytes = nullptr;
  size_t size = 0;
  la_int64_t offset = 0;
  const int result = archive_read_data_block(archive_.get(), &bytes, &size, &offset);
  const int64_t taken = archive_filter_bytes(archive_.get(), -1);
  // libarchive passes over whatever follows a whole stream, such as the first bytes of another.
  if (result == ARCHIVE_EOF && taken == bytes_read_) return std::string_view();
  if (result != ARCHIVE_OK) return Failure();
  if (packed() && offset > kAlwaysUnpackedBytes + max_packing_ratio_ * taken) {
    return BadInput("%s: unpacks to more than the limit of %s times its size; if that is right, unpack it first", path_,
                    GroupDigits(max_packing_ratio_));
  }
  return std::string_view(static_cast<const char*>(bytes), size);
}

bool ByteSource::packed() const { return archive_filter_count(archive_.get()) > 1; }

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
