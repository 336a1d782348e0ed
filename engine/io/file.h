// Whole files. Every error names the path and the cause.
#pragma once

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

absl::StatusOr<FileDescriptor> OpenForReading(const std::string& path);

// Reads what is ready, up to `size` bytes; 0 means the end. `path` is for the error.
absl::StatusOr<size_t> ReadSome(const FileDescriptor& file, std::string_view path, char* buffer, size_t size);

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes);

// Writes beside `path`, syncs, then renames: a failure leaves the old file whole.
absl::Status WriteFileAtomically(const std::string& path, std::string_view contents);
// Removes what killed writers left beside `path`. The caller must hold a lock that keeps living ones out.
void RemoveUnfinishedWrites(const std::string& path);

// The full paths of a folder's entries, sorted.
absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder);

bool IsFolder(const std::string& path);
std::string_view BaseName(std::string_view path);

}  // namespace firstpick
