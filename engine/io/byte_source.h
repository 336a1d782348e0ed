// The bytes of a file as a stream. Gzip, bzip2, xz and zstd are told by the contents, unpacked and checked.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/io/file.h"

struct archive;
struct z_stream_s;

namespace firstpick {

class ByteSource {
 public:
  // "-" is standard input. input_limits.h explains the ratio.
  static absl::StatusOr<std::unique_ptr<ByteSource>> Open(const std::string& path, int64_t max_packing_ratio);

  // Gives what is ready, and waits only if nothing is; empty at the end. The bytes are valid until the next call.
  // A packed file that is cut short or damaged is a DataLoss error, and a lack of memory ResourceExhausted.
  absl::StatusOr<std::string_view> Next();

  bool packed() const;
  const std::string& path() const { return path_; }
  // On disk; 0 for a pipe.
  int64_t file_bytes() const;

 private:
  ByteSource(FileDescriptor file, std::string path, int64_t max_packing_ratio);

  absl::Status Start();
  // Reads the next piece of the file into `unread_`.
  void Fill();
  absl::StatusOr<std::string_view> NextByLibarchive();
  // libarchive does not verify gzip's checksum.
  absl::StatusOr<std::string_view> NextByZlib();
  absl::Status Failure() const;

  FileDescriptor file_;
  std::string path_;
  int64_t max_packing_ratio_;
  std::string buffer_;
  std::string_view unread_;
  absl::Status read_status_;
  bool file_ended_ = false;
  int64_t bytes_read_ = 0;
  int64_t bytes_given_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::shared_ptr<z_stream_s> gzip_;
  bool within_gzip_member_ = false;
  std::string unpacked_;
};

inline constexpr std::array kPackingSuffixes = {".bz2", ".gz", ".xz", ".zst"};
std::string_view WithoutPackingSuffix(std::string_view name);

}  // namespace firstpick
