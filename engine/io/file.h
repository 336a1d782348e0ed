// Whole files. Every error names the path and the cause.
#pragma once

#include <cerrno>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

// Closes a POSIX descriptor when it goes out of scope.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept;
  FileDescriptor& operator=(FileDescriptor&&) = delete;
  ~FileDescriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// "PATH: cannot ACTION: CAUSE".
absl::Status SystemError(std::string_view path, std::string_view action, int code = errno);

// For a reader that has caught std::bad_alloc.
absl::Status TooLargeForMemory(const std::string& path);

absl::StatusOr<FileDescriptor> OpenForReading(const std::string& path);

// Reads what is ready, up to `size` bytes; 0 means the end. `path` is for the error.
absl::StatusOr<size_t> ReadSome(const FileDescriptor& file, std::string_view path, char* buffer, size_t size);

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Where a chain of links ends, whether or not there is a file; `path` itself if it is no link.
std::string FollowLinks(const std::string& path);

// The file that a write to `path` replaces or makes, which is FollowLinks(path). Refuses anything but a regular file,
// a file whose mode lets nobody write (even if this is root), and a folder that does not exist.
absl::StatusOr<std::string> WritableTarget(const std::string& path);

// Replaces WritableTarget(path) by way of an AtomicFile. This is for files that firstpick names itself, as in its
// cache. One that the user names goes through output_file.h.
absl::Status WriteFileAtomically(const std::string& path, std::string_view contents);

// The full paths of a folder's entries, sorted.
absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder);

bool PathExists(const std::string& path);
bool IsFolder(const std::string& path);
// By any name or link, and also if the file is yet to be made. "-" is whatever standard input reads.
bool IsSameFile(const std::string& a, const std::string& b);
std::string_view BaseName(std::string_view path);

}  // namespace firstpick
