#include "engine/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {
namespace {

constexpr std::string_view kAsideInfix = ".firstpick-";
constexpr std::string_view kAsideSuffix = ".tmp";

absl::Status SystemError(std::string_view path, std::string_view action, int code = errno) {
  return BadInput("%s: cannot %s: %s", path, action, std::generic_category().message(code));
}

bool WriteAndSync(const FileDescriptor& file, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return false;
    contents.remove_prefix(static_cast<size_t>(std::max<ssize_t>(written, 0)));
  }
  return fsync(file.get()) == 0;
}

// As far as this user may: a file that several users share should stay theirs.
void CopyOwnerAndMode(const std::string& from, const FileDescriptor& to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  [[maybe_unused]] const bool kept =
      fchown(to.get(), old.st_uid, old.st_gid) == 0 || fchown(to.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(to.get(), old.st_mode & ACCESSPERMS);
}

std::string FolderOf(const std::string& path) { return path.substr(0, path.size() - BaseName(path).size()) + "."; }

// Makes a rename last through a crash, on the file systems that can.
void SyncFolderOf(const std::string& path) {
  const FileDescriptor file(open(FolderOf(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (file.get() >= 0) fsync(file.get());
}

}  // namespace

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

absl::Status WriteFileAtomically(const std::string& path, std::string_view contents) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored) && !std::filesystem::is_regular_file(path, ignored)) {
    return BadInput("%s: cannot write: not a regular file", path);
  }
  // Writers in different containers or on different machines can have one thread id.
  const std::string aside = absl::StrFormat("%s%s%x-%x%s", path, kAsideInfix, gettid(),
                                            std::chrono::system_clock::now().time_since_epoch().count(), kAsideSuffix);
  const FileDescriptor file(open(aside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) return SystemError(path, "write");
  CopyOwnerAndMode(path, file);
  if (WriteAndSync(file, contents) && rename(aside.c_str(), path.c_str()) == 0) {
    SyncFolderOf(path);
    return absl::OkStatus();
  }
  const int cause = errno;
  unlink(aside.c_str());
  return SystemError(path, "write", cause);
}

void RemoveUnfinishedWrites(const std::string& path) {
  const std::string start = absl::StrFormat("%s%s", BaseName(path), kAsideInfix);
  for (const std::string& other : ListFolder(FolderOf(path)).value_or(std::vector<std::string>())) {
    if (BaseName(other).starts_with(start) && other.ends_with(kAsideSuffix)) unlink(other.c_str());
  }
}

absl::StatusOr<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    paths.push_back(entry->path().string());
  }
  if (error) return SystemError(folder, "list", error.value());
  std::ranges::sort(paths);
  return paths;
}

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

std::string_view BaseName(std::string_view path) { return path.substr(path.find_last_of('/') + 1); }

}  // namespace firstpick
