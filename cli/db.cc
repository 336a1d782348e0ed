#include "cli/db.h"

#include "cli/commands.h"

namespace firstpick::cli {

Command DbCommand() {
  return {.name = "db",
          .summary = "Audit, compare, merge and repair MIOpen's find-dbs.",
          .subcommands = {DbAuditCommand(), DbDiffCommand(), DbMergeCommand(), DbRepairCommand()}};
}

}  // namespace firstpick::cli
