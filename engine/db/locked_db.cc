#include "engine/db/locked_db.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <set>
#include <thread>

#include "engine/base/md5.h"
#include "engine/base/status.h"
#include "engine/db/predictions.h"
#include "engine/io/byte_source.h"

namespace firstpick {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::string_view kLockFolder = "miopen-lockfiles";

// MIOpen writes to these, and to no others.
bool IsUserDb(std::string_view path) { return path.ends_with(".ufdb.txt") || path.ends_with(".udb.txt"); }

absl::Status LockError(const fs::path& lock) {
  return BadInput("%s: cannot lock: %s", lock.string(), std::generic_category().message(errno));
}

// Every user's MIOpen must be able to open what is made here, whatever the umask.
FileDescriptor OpenLockFile(const fs::path& path) {
  if (mkdir(path.parent_path().c_str(), 0777) == 0) chmod(path.parent_path().c_str(), 0777);
  constexpr int kFlags = O_RDWR | O_NOFOLLOW | O_CLOEXEC;
  if (const int made = open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0666); made >= 0 || errno != EEXIST) {
    if (made >= 0) fchmod(made, 0666);
    return FileDescriptor(made);
  }
  return FileDescriptor(open(path.c_str(), kFlags));
}

// The lock of an open file description conflicts with MIOpen's POSIX record lock, and also holds between threads.
absl::StatusOr<FileDescriptor> Lock(const fs::path& path, Clock::time_point deadline) {
  FileDescriptor file = OpenLockFile(path);
  if (file.get() < 0) return LockError(path);
  struct flock whole{};
  whole.l_type = F_WRLCK;
  while (fcntl(file.get(), F_OFD_SETLK, &whole) != 0) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) return LockError(path);
    if (Clock::now() >= deadline) return BadInput("%s: another process still holds this lock", path.string());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return file;
}

// A set, so that all writers take them in one order.
absl::StatusOr<std::set<fs::path>> LockFilesOf(const std::string& path, const LockOptions& options) {
  std::error_code error;
  const fs::path given = fs::absolute(path, error).lexically_normal();
  const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
  const fs::path real = error ? given : fs::weakly_canonical(path, error);
  if (error) return BadInput("%s: cannot write: %s", path, error.message());
  const fs::path temporary =
      options.temporary_folder.empty() ? fs::temp_directory_path(error) : fs::path(options.temporary_folder);
  if (error) return BadInput("%s: no temporary folder for its lock: %s", path, error.message());

  // The older lock is named for the folder as MIOpen spells it, which may be with or without links.
  std::set<fs::path> locks;
  const auto add = [&](const fs::path& spelled, const fs::path& real_folder, const std::string& name) {
    locks.insert(temporary / kLockFolder / absl::StrFormat("%s_%s.lock", Md5Hex(spelled.string()), name));
    if (IsUserDb(name)) locks.insert(real_folder / kLockFolder / (name + ".lock"));
  };
  add(given.parent_path(), folder, given.filename());
  add(folder, folder, given.filename());
  const fs::path target = fs::absolute(real, error);
  add(target.parent_path(), target.parent_path(), target.filename());
  return locks;
}

}  // namespace

absl::StatusOr<LockedDb> LockedDb::Acquire(const std::string& path, const LockOptions& options) {
  if (IsFolder(path)) return BadInput("%s: cannot write: it is a folder", path);
  FP_ASSIGN_OR_RETURN(const std::set<fs::path> lock_files, LockFilesOf(path, options));
  const Clock::time_point deadline = Clock::now() + options.timeout;
  LockedDb db;
  db.path_ = path;
  for (const fs::path& lock_file : lock_files) {
    absl::StatusOr<FileDescriptor> lock = Lock(lock_file, deadline);
    if (!lock.ok()) return WithContext(path + " is unchanged", lock.status());
    db.locks_.push_back(*std::move(lock));
  }
  return db;
}

absl::StatusOr<std::string> LockedDb::Read() const {
  std::error_code error;
  if (!fs::exists(path_, error) && !error) return std::string();
  return ReadFile(path_, kDatabaseLimits.max_bytes);
}

absl::StatusOr<std::string> LockedDb::ReadPlainText() const {
  FP_ASSIGN_OR_RETURN(std::string text, Read());
  if (IsPlainText(text)) return text;
  return BadInput(
      "%s:1: not plain text but compressed or UTF-16, which MIOpen cannot read; `db repair` writes a clean copy",
      path_);
}

absl::Status LockedDb::Replace(std::string_view contents) const {
  std::error_code error;
  const fs::path target = fs::is_symlink(path_, error) ? fs::canonical(path_, error) : fs::path();
  const std::string file = target.empty() ? path_ : target.string();
  const std::string stamp = path_ + ".time";
  // First, since they may be what fills the disk.
  for (const std::string& written : {file, stamp, Predictions::PathFor(path_)}) RemoveUnfinishedWrites(written);
  FP_RETURN_IF_ERROR(WriteFileAtomically(file, contents));
  if (!IsUserDb(path_) && !fs::exists(stamp, error)) return absl::OkStatus();
  // MIOpen compares it with its own steady clock. The wall clock would force a reload on every lookup.
  const absl::Status stamped =
      WriteFileAtomically(stamp, std::to_string(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count()));
  return stamped.ok() ? stamped : WithContext(path_ + " is written, but a running MIOpen will not reload it", stamped);
}

}  // namespace firstpick
