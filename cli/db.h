// The subcommands of `db`.
#pragma once

#include "cli/command.h"

namespace firstpick::cli {

Command DbAuditCommand();
Command DbDiffCommand();
Command DbMergeCommand();
Command DbRepairCommand();

}  // namespace firstpick::cli
