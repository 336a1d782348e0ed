#include "engine/io/atomic_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>

namespace firstpick {
namespace {

constexpr const char* kAsideInfix = ".firstpick-";
constexpr const char* kAsideSuffix = ".tmp";

std::string FolderOf(const std::string& path) { return path.substr(0, path.find_last_of('/') + 1) + "."; }

// Writers in different containers or on different machines can have one thread id, so the time is in the name too.
std::string AsideOf(const std::string& path) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return path + kAsideInfix + std::to_string(gettid()) + "-" + std::to_string(now) + kAsideSuffix;
}

// As far as this user may: a file that several users share should stay theirs.
void CopyOwnerAndMode(const std::string& from, int to) {
  struct stat old{};
  if (stat(from.c_str(), &old) != 0) return;
  [[maybe_unused]] const bool kept =
      fchown(to, old.st_uid, old.st_gid) == 0 || fchown(to, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(to, old.st_mode & ACCESSPERMS);
}

// Makes a rename last through a crash, on the file systems that can.
void SyncFolderOf(const std::string& path) {
  const int folder = open(FolderOf(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

AtomicFile::AtomicFile(std::string path, const std::string& like)
    : path_(std::move(path)), aside_(AsideOf(path_)), file_(std::fopen(aside_.c_str(), "wxe"), std::fclose) {
  if (file_ == nullptr) {
    error_ = errno;
    return;
  }
  // A forked child that exits would write a buffer out a second time.
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  CopyOwnerAndMode(like.empty() ? path_ : like, fileno(file_.get()));
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) unlink(aside_.c_str());
}

void AtomicFile::Append(std::string_view bytes) {
  if (error_ != 0 || bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) error_ = errno;
}

int AtomicFile::Commit() {
  if (error_ != 0) return error_;
  if (fsync(fileno(file_.get())) != 0 || std::rename(aside_.c_str(), path_.c_str()) != 0) return errno;
  file_.reset();
  SyncFolderOf(path_);
  return 0;
}

void AtomicFile::RemoveUnfinished(const std::string& path) {
  const std::string start = std::filesystem::path(path).filename().string() + kAsideInfix;
  std::error_code error;
  for (std::filesystem::directory_iterator it(FolderOf(path), error), end; !error && it != end; it.increment(error)) {
    const std::string name = it->path().filename();
    if (name.starts_with(start) && name.ends_with(kAsideSuffix)) unlink(it->path().c_str());
  }
}

}  // namespace firstpick
