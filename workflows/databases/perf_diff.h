// DiffDatabases for perf-dbs, in text or SQLite.
#pragma once

#include <string>

#include "workflows/databases/diff.h"

namespace firstpick {

// Without a device among the choices, every configuration counts as valid.
absl::StatusOr<DbDiff> DiffPerfDbs(const std::string& old_path, const std::string& new_path,
                                   const workflows::Choices& choices, const workflows::Notify& notify);

}  // namespace firstpick
