#include "engine/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/atomic_file.h"

namespace firstpick {

namespace fs = std::filesystem;

absl::Status SystemError(std::string_view path, std::string_view action, int code) {
  return BadInput("%s: cannot %s: %s", path, action, std::generic_category().message(code));
}

absl::Status TooLargeForMemory(const std::string& path) {
  return absl::ResourceExhaustedError(path + ": too large for the memory that this process may use");
}

FileDescriptor::FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<FileDescriptor> OpenForReading(const std::string& path) {
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) return SystemError(path, "open");
  return file;
}

absl::StatusOr<size_t> ReadSome(const FileDescriptor& file, std::string_view path, char* buffer, size_t size) {
  while (true) {
    const ssize_t count = read(file.get(), buffer, size);
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR) return SystemError(path, "read");
  }
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t max_bytes) {
  FP_ASSIGN_OR_RETURN(const FileDescriptor file, OpenForReading(path));
  constexpr size_t kChunk = size_t{1} << 16;
  struct stat facts{};
  const auto expected = static_cast<size_t>(fstat(file.get(), &facts) == 0 ? facts.st_size : 0);
  std::string contents;
  if (expected <= max_bytes) contents.reserve(expected + kChunk);
  for (size_t size = 0; std::max(size, expected) <= max_bytes;) {
    contents.resize(size + kChunk);
    FP_ASSIGN_OR_RETURN(const size_t count, ReadSome(file, path, contents.data() + size, kChunk));
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
    size += count;
  }
  return BadInput("%s: larger than the limit of %s", path, FormatBytes(static_cast<int64_t>(max_bytes)));
}

std::string FollowLinks(const std::string& path) {
  constexpr int kLongestChain = 40;  // as the kernel's
  fs::path file = path;
  std::error_code error;
  for (int links = 0; links < kLongestChain && fs::is_symlink(file, error); ++links) {
    file = file.parent_path() / fs::read_symlink(file, error);
  }
  return file;
}

absl::StatusOr<std::string> WritableTarget(const std::string& path) {
  std::string target = FollowLinks(path);
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) {
    const int cause = errno;
    std::error_code ignored;
    if (cause == ENOENT && IsFolder(fs::absolute(target, ignored).parent_path())) return target;
    return SystemError(path, "write", cause);
  }
  if (S_ISDIR(facts.st_mode)) return BadInput("%s: cannot write: it is a folder", path);
  if (!S_ISREG(facts.st_mode)) return BadInput("%s: cannot write: not a regular file", path);
  if ((facts.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0) return BadInput("%s: cannot write: it is read-only", path);
  return target;
}

absl::Status WriteFileAtomically(const std::string& path, std::string_view contents) {
  FP_ASSIGN_OR_RETURN(std::string target, WritableTarget(path));
  AtomicFile file(std::move(target));
  file.Append(contents);
  const int cause = file.Commit();
  return cause == 0 ? absl::OkStatus() : SystemError(path, "write", cause);
}

absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    // Opening a named pipe would wait for ever.
    if (std::error_code ignored; !entry->is_other(ignored)) paths.push_back(entry->path().string());
  }
  if (error) return SystemError(folder, "list", error.value());
  std::ranges::sort(paths);
  return paths;
}

bool PathExists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code error;
  const auto resolved = [&](const std::string& path) {
    return path == "-" ? fs::path("/dev/stdin") : fs::weakly_canonical(fs::absolute(FollowLinks(path), error), error);
  };
  const fs::path first = resolved(a);
  const fs::path second = resolved(b);
  return (!first.empty() && first == second) || fs::equivalent(first, second, error);
}

std::string_view BaseName(std::string_view path) { return path.substr(path.find_last_of('/') + 1); }

}  // namespace firstpick
