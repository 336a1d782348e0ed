#include "engine/db/locked_db.h"

#include "engine/base/status.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"
#include "engine/io/text_source.h"
#include "engine/miopen/db_locks.h"

namespace firstpick {

absl::StatusOr<LockedDb> LockedDb::Acquire(const std::string& path, const LockOptions& options) {
  FP_RETURN_IF_ERROR(CheckOutput({path, options.kind, options.inputs}));
  LockedDb db;
  db.path_ = path;
  FP_ASSIGN_OR_RETURN(db.target_, WritableTarget(path));
  const Deadline deadline = Deadline::clock::now() + options.timeout;
  // Writers agree on this lock whatever their TMPDIR, and it comes first.
  auto own = TakeRecordLock(db.target_ + ".firstpick-lock", deadline, LockFile::kRemovedAfterUse);
  if (!own.ok()) return BadInput("%s is unchanged: %s", path, MessageOf(own.status()));
  db.locks_.push_back(*std::move(own));
  auto miopens = TakeMiopenLocks(path, options.temporary_folder, deadline);
  if (!miopens.ok()) return BadInput("%s is unchanged: %s", path, MessageOf(miopens.status()));
  std::ranges::move(*miopens, std::back_inserter(db.locks_));
  // Before any write, since what killed writers left may be what fills the disk.
  for (const std::string& file : {db.target_, SideFile::PathFor(path), path + ".time"}) {
    AtomicFile::RemoveUnfinished(file);
  }
  return db;
}

LockedDb::~LockedDb() {
  while (!locks_.empty()) locks_.pop_back();
}

absl::StatusOr<std::string> LockedDb::ReadPlainText() const {
  if (!PathExists(path_)) return std::string();
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path_, kDatabaseLimits));
  if (!source.bytes().packed() && !source.is_utf16()) return source.ReadAll();
  return BadInput(
      "%s:1: not plain text but compressed or UTF-16, which MIOpen cannot read; `db repair` writes a clean copy",
      path_);
}

absl::Status LockedDb::Replace(std::string_view contents) const {
  AtomicFile replacement = StartReplacing();
  replacement.Append(contents);
  return Commit(replacement);
}

absl::Status LockedDb::Commit(AtomicFile& replacement) const {
  if (const int cause = replacement.Commit(); cause != 0) return SystemError(path_, "write", cause);
  absl::Status stamped = StampForMiopen(path_);
  if (target_ != path_) stamped.Update(StampForMiopen(target_));
  return stamped.ok() ? stamped : WithContext(path_ + " is written, but a running MIOpen will not reload it", stamped);
}

}  // namespace firstpick
