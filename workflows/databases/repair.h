// Writes a clean copy of a find-db or a perf-db. A record that has no fault keeps its bytes, as does one that cannot be
// judged.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "workflows/databases/audit.h"
#include "workflows/databases/rewriter.h"

namespace firstpick {

struct RepairRequest {
  AuditRequest audit;
  std::string out;            // which may be the input
  bool drop_flagged = false;  // leaves out each record with a fault or a doubt
};

struct Repaired {
  Written written;
  int64_t rewritten = 0;  // records
};

absl::StatusOr<Repaired> Repair(RepairRequest request, const workflows::Notify& notify);

}  // namespace firstpick
