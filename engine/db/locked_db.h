// Changes a database file that MIOpen, or another firstpick, may be using at the same moment.
//
//   FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(path));
//   FP_ASSIGN_OR_RETURN(std::string text, db.ReadPlainText());
//   return db.Replace(text + more);
//
// Readers need no lock, since a file is only ever replaced whole.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/io/atomic_file.h"
#include "engine/io/file_lock.h"
#include "engine/io/output_file.h"

namespace firstpick {

struct LockOptions {
  std::string temporary_folder = {};  // where MIOpen 3.3 and older keep locks; if empty, the system's
  std::chrono::milliseconds timeout = std::chrono::seconds(60);  // as MIOpen's
  FileKind kind = FileKind::kFindDb;
  std::vector<std::string> inputs = {};  // that the file must not be, as in OutputFile
};

// Holds the locks while it lives. It excludes other threads as well as other processes.
class LockedDb {
 public:
  // The file need not exist, but its folder must. Refuses what CheckOutput refuses.
  static absl::StatusOr<LockedDb> Acquire(const std::string& path, const LockOptions& options = {});

  LockedDb(LockedDb&&) noexcept = default;
  ~LockedDb();

  // The file's bytes, for a caller that will edit lines; empty if there is no file. An archive or UTF-16 is refused.
  absl::StatusOr<std::string> ReadPlainText() const;

  // Replaces the file, and then stamps a user database's `.time` file so that a running MIOpen reloads it.
  absl::Status Replace(std::string_view contents) const;
  // The same in two steps, for contents that are appended piece by piece.
  AtomicFile StartReplacing() const { return AtomicFile(target_); }
  absl::Status Commit(AtomicFile& replacement) const;

 private:
  LockedDb() = default;

  std::string path_;
  std::string target_;
  std::vector<std::unique_ptr<FileLock>> locks_;
};

}  // namespace firstpick
