// How MIOpen guards a database that it may be writing, and how it learns that the file has changed.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/io/file_lock.h"

namespace firstpick {

// Takes the locks of every MIOpen version for the file at `path`. They are to be freed last first. An empty
// `temporary_folder` is the system's.
//
// MIOpen 3.3 locks TMPDIR/miopen-lockfiles/MD5_NAME.lock, with the MD5 of the folder's path. Later versions lock
// FOLDER/miopen-lockfiles/NAME.lock and make the hard link NAME.lock.fslock, which is broken after five idle seconds.
absl::StatusOr<std::vector<std::unique_ptr<FileLock>>> TakeMiopenLocks(const std::string& path,
                                                                       const std::string& temporary_folder,
                                                                       Deadline deadline);

// Writes a user database's `.time` file, so that a running MIOpen reloads it. The caller holds the locks.
absl::Status StampForMiopen(const std::string& path);

}  // namespace firstpick
