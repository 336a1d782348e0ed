// Merges and repairs perf-dbs in text form. They have no times, so the order of the files settles a conflict.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "workflows/databases/merge_request.h"

namespace firstpick {

// By its first lines. A pipe cannot be read twice, so it is taken for a find-db.
bool IsPerfDb(const std::string& path);

// Keeps every solver of every key, with the parameters of the last file that has it, or under kFirst of the first.
// Within a file the first counts, as in MIOpen. Damage is left out, so that merging one file repairs it.
absl::StatusOr<Merged> MergePerfDbs(const MergeRequest& request, const workflows::Notify& notify);

}  // namespace firstpick
