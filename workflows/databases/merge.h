// Joins the records of several find-dbs or perf-dbs, such as those of a cluster's nodes or of several MIOpen versions.
#pragma once

#include "absl/status/statusor.h"
#include "workflows/databases/merge_request.h"

namespace firstpick {

// Records come in order of first appearance. A result that equals one file's record keeps that record's bytes.
absl::StatusOr<Merged> MergeDatabases(const MergeRequest& request, const workflows::Notify& notify);

}  // namespace firstpick
