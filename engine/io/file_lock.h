// Exclusive locks that hold between threads, processes and machines. A process may fork while it holds one: the lock
// stays the parent's, who frees it as usual, and the child's copy of the object frees nothing.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace firstpick {

using Deadline = std::chrono::steady_clock::time_point;

// Frees the lock when it goes out of scope.
class FileLock {
 public:
  virtual ~FileLock() = default;
};

// A lock file may be removed only if all who use it expect that, which MIOpen does not.
enum class LockFile : bool { kStays, kRemovedAfterUse };

// A POSIX lock on the whole of the file at `path`, which is made so that every user can open it. The kernel
// frees the lock of a process that dies. The error is DeadlineExceeded if another holds it for too long.
absl::StatusOr<std::unique_ptr<FileLock>> TakeRecordLock(const std::string& path, Deadline deadline, LockFile fate);

// A lock that is held by whoever has made the hard link `path`, for file systems whose POSIX locks stop at the machine.
// Its holder keeps the link's time fresh, and one that stands still for five seconds is broken. A record lock must keep
// this machine's other callers out. Gives null where there are no hard links, since nobody can hold it there.
absl::StatusOr<std::unique_ptr<FileLock>> TakeLinkLock(const std::string& path, Deadline deadline);

}  // namespace firstpick
