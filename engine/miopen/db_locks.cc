#include "engine/miopen/db_locks.h"

#include <filesystem>
#include <set>

#include "engine/base/md5.h"
#include "engine/base/status.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

constexpr std::string_view kLockFolder = "miopen-lockfiles";

// MIOpen writes to these, and to no others.
bool IsUserDbName(std::string_view path) { return path.ends_with(".ufdb.txt") || path.ends_with(".udb.txt"); }

}  // namespace

absl::StatusOr<std::vector<std::unique_ptr<FileLock>>> TakeMiopenLocks(const std::string& path,
                                                                       const std::string& temporary_folder,
                                                                       Deadline deadline) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path temporary = temporary_folder.empty() ? fs::temp_directory_path(error) : fs::path(temporary_folder);
  const fs::path given = fs::absolute(path, error);
  const fs::path in_real_folder = fs::canonical(given.parent_path(), error) / given.filename();
  const fs::path target = fs::weakly_canonical(fs::absolute(FollowLinks(path), error), error);

  // Sorted, so that all writers take them in one order. Each says whether it lies beside the database.
  std::set<std::pair<fs::path, bool>> files;
  for (const fs::path& file : {given.lexically_normal(), in_real_folder, target}) {
    // Up to 3.3 the lock is named for the folder as MIOpen spells it, which may be with or without links.
    const std::string name =
        absl::StrFormat("%s_%s.lock", Md5Hex(file.parent_path().string()), file.filename().string());
    if (!temporary.empty()) files.emplace(temporary / kLockFolder / name, false);
  }
  for (const fs::path& file : {in_real_folder, target}) {
    if (IsUserDbName(file.string()))
      files.emplace(file.parent_path() / kLockFolder / (file.filename().string() + ".lock"), true);
  }

  std::vector<std::unique_ptr<FileLock>> locks;
  for (const auto& [file, beside] : files) {
    absl::StatusOr<std::unique_ptr<FileLock>> lock = TakeRecordLock(file, deadline, LockFile::kStays);
    // MIOpen cannot be holding a lock in a temporary folder that cannot be written.
    if (!lock.ok() && (beside || absl::IsDeadlineExceeded(lock.status()))) return lock.status();
    if (lock.ok()) locks.push_back(*std::move(lock));
  }
  for (const auto& [file, beside] : files) {
    if (!beside) continue;
    FP_ASSIGN_OR_RETURN(locks.emplace_back(), TakeLinkLock(file.string() + ".fslock", deadline));
  }
  return locks;
}

absl::Status StampForMiopen(const std::string& path) {
  if (!IsUserDbName(path)) return absl::OkStatus();
  // MIOpen compares it with its own steady clock. The wall clock would force a reload on every lookup.
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return WriteFileAtomically(path + ".time", std::to_string(now.count()));
}

}  // namespace firstpick
