// Changes a database file that MIOpen, or another firstpick, may be using at the same moment.
//
//   FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(path));
//   FP_ASSIGN_OR_RETURN(std::string text, db.ReadPlainText());
//   return db.Replace(text + more);
//
// Readers need no lock, since a file is only ever replaced whole. docs/databases.md names the lock files.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/io/file.h"

namespace firstpick {

struct LockOptions {
  std::string temporary_folder = {};  // where MIOpen 3.3 and older keep locks; if empty, the system's
  std::chrono::milliseconds timeout = std::chrono::seconds(60);  // as MIOpen's
};

// Holds the locks while it lives. It excludes other threads as well as other processes.
class LockedDb {
 public:
  // The file need not exist, but its folder must.
  static absl::StatusOr<LockedDb> Acquire(const std::string& path, const LockOptions& options = {});

  // The file's bytes as they are; empty if there is no file.
  absl::StatusOr<std::string> Read() const;
  // The same, for a caller that will edit lines: an archive or UTF-16 is refused.
  absl::StatusOr<std::string> ReadPlainText() const;

  // Writes aside, syncs and renames, keeping the file's mode and following a link. Then stamps a user database's
  // `.time` file, so that a running MIOpen reloads it. Clears away what killed writers left aside.
  absl::Status Replace(std::string_view contents) const;

 private:
  std::string path_;
  std::vector<FileDescriptor> locks_;
};

}  // namespace firstpick
