// The subcommands of `db`.
#pragma once

#include <string>
#include <vector>

#include "cli/shared_flags.h"
#include "workflows/databases/audit.h"

namespace firstpick::cli {

// What `db audit` and `db repair` share.
struct AuditFlags {
  void AddTo(Command& command);
  absl::StatusOr<AuditRequest> ToRequest() const;

  SharedFlags shared;
  std::string file;
  std::vector<std::string> perf_dbs;
  bool no_perf_db = false;
  std::vector<std::string> ignored;
};

Command DbAuditCommand();
Command DbDiffCommand();
Command DbMergeCommand();
Command DbRepairCommand();

}  // namespace firstpick::cli
