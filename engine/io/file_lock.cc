#include "engine/io/file_lock.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "engine/base/status.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

using namespace std::chrono_literals;

constexpr auto kRetryInterval = 2ms;
// MIOpen breaks a link lock whose time is 5 ms old.
constexpr auto kRefreshInterval = 1ms;
constexpr auto kAbandonedAfter = 5s;

// It serves those who may write the folder above it, whatever the umask. If that is everyone, each removes only their
// own.
void MakeLockFolder(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), ACCESSPERMS) != 0) return;
  const FileDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat above{};
  if (fstatat(folder.get(), "..", &above, 0) != 0) return;
  [[maybe_unused]] const bool given = fchown(folder.get(), above.st_uid, above.st_gid) == 0 ||
                                      fchown(folder.get(), static_cast<uid_t>(-1), above.st_gid) == 0;
  fchmod(folder.get(), (above.st_mode & ALLPERMS) | ((above.st_mode & S_IWOTH) != 0 ? S_ISVTX : 0));
}

// Every user must be able to open the file, whatever the umask.
FileDescriptor OpenShared(const std::filesystem::path& path) {
  MakeLockFolder(path.parent_path());
  constexpr int kFlags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
  while (true) {
    if (const int made = open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0666); made >= 0 || errno != EEXIST) {
      if (made >= 0) fchmod(made, 0666);
      return FileDescriptor(made);
    }
    // Its holder may remove it in between.
    if (const int found = open(path.c_str(), kFlags); found >= 0 || errno != ENOENT) return FileDescriptor(found);
  }
}

absl::Status WaitToRetry(const std::string& path, Deadline deadline) {
  if (Deadline::clock::now() >= deadline) {
    return absl::DeadlineExceededError(path + ": another process still holds this lock");
  }
  std::this_thread::sleep_for(kRetryInterval);
  return absl::OkStatus();
}

// The lock of an open file description conflicts with a classic POSIX lock, and also holds between threads.
bool SetRecordLock(const FileDescriptor& file, short type) {
  struct flock whole{};
  whole.l_type = type;
  return fcntl(file.get(), F_OFD_SETLK, &whole) == 0;
}

bool IsAt(const FileDescriptor& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

class RecordLock final : public FileLock {
 public:
  RecordLock(FileDescriptor file, std::string path, LockFile fate)
      : file_(std::move(file)), path_(std::move(path)), fate_(fate) {}
  // Closing is not enough: a forked child has the same description, and would keep the lock for as long as it lives.
  ~RecordLock() override {
    if (getpid() != owner_) return;
    if (fate_ == LockFile::kRemovedAfterUse) unlink(path_.c_str());
    SetRecordLock(file_, F_UNLCK);
  }

 private:
  FileDescriptor file_;
  std::string path_;
  LockFile fate_;
  pid_t owner_ = getpid();
};

// Links `path` to a file of this machine's, the handle.
class LinkLock final : public FileLock {
 public:
  LinkLock(std::string path, std::string handle_path, FileDescriptor handle)
      : path_(std::move(path)), handle_path_(std::move(handle_path)), handle_(std::move(handle)) {}
  ~LinkLock() override {
    if (getpid() != owner_) {
      // A forked child does not have the thread, and so cannot join it.
      [[maybe_unused]] const std::jthread* const abandoned = refresher_.release();
      return;
    }
    if (IsHeld()) unlink(path_.c_str());
    unlink(handle_path_.c_str());
  }

  // False where there are no hard links.
  absl::StatusOr<bool> Take(Deadline deadline) {
    refresher_ = std::make_unique<std::jthread>([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(kRefreshInterval)) futimens(handle_.get(), nullptr);
    });
    // The link may be ours already: NFS can fail a call that worked, and a killed writer leaves its link behind.
    while (link(handle_path_.c_str(), path_.c_str()) != 0) {
      const int cause = errno;
      if (IsHeld()) break;
      if (cause == EPERM || cause == EOPNOTSUPP || cause == ENOSYS) return false;
      if (cause != EEXIST) return SystemError(path_, "lock", cause);
      BreakIfAbandoned();
      FP_RETURN_IF_ERROR(WaitToRetry(path_, deadline));
    }
    return true;
  }

 private:
  bool IsHeld() const { return IsAt(handle_, path_); }

  // The time is watched rather than compared with the clock, since the holder's machine has another clock.
  void BreakIfAbandoned() {
    std::error_code ignored;
    const auto time = std::filesystem::last_write_time(path_, ignored);
    if (std::exchange(time_seen_, time) != time) seen_since_ = Deadline::clock::now();
    if (Deadline::clock::now() - seen_since_ > kAbandonedAfter) unlink(path_.c_str());
  }

  std::string path_;
  std::string handle_path_;
  FileDescriptor handle_;
  pid_t owner_ = getpid();
  std::filesystem::file_time_type time_seen_;
  Deadline seen_since_ = Deadline::clock::now();
  std::unique_ptr<std::jthread> refresher_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FileLock>> TakeRecordLock(const std::string& path, Deadline deadline, LockFile fate) {
  while (true) {
    FileDescriptor file = OpenShared(path);
    if (file.get() < 0) return SystemError(path, "lock");
    // It stays open meanwhile: closing it would free the lock of a MIOpen in this very process.
    while (!SetRecordLock(file, F_WRLCK) && errno != ESTALE) {
      if (errno != EAGAIN && errno != EACCES && errno != EINTR) return SystemError(path, "lock");
      FP_RETURN_IF_ERROR(WaitToRetry(path, deadline));
    }
    // The last holder may have removed the file since it was opened.
    if (IsAt(file, path)) return std::make_unique<RecordLock>(std::move(file), path, fate);
    FP_RETURN_IF_ERROR(WaitToRetry(path, deadline));
  }
}

absl::StatusOr<std::unique_ptr<FileLock>> TakeLinkLock(const std::string& path, Deadline deadline) {
  utsname machine{};
  uname(&machine);
  std::string handle_path = absl::StrFormat("%s.%s.firstpick", path, machine.nodename);
  FileDescriptor handle = OpenShared(handle_path);
  if (handle.get() < 0) return SystemError(path, "lock");
  auto lock = std::make_unique<LinkLock>(path, std::move(handle_path), std::move(handle));
  FP_ASSIGN_OR_RETURN(const bool taken, lock->Take(deadline));
  if (!taken) lock.reset();
  return lock;
}

}  // namespace firstpick
