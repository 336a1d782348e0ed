#include "cli/db.h"

#include "cli/commands.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick::cli {

void AuditFlags::AddTo(Command& command) {
  command.flags.insert(command.flags.begin(), {"FILE", "", "A find-db or a perf-db, plain or packed.", &file, true});
  shared.AddCatalogueFlags(command);
  command.flags.insert(
      command.flags.end(),
      {{"--model", "FILE", "A model from `train`, in place of the built-in ones.", &shared.model},
       {"--no-model", "", "Use no model, and so look for no omitted solver.", &shared.no_model},
       {"--perf-db", "FILE", "A perf-db, text or SQLite. Repeatable. Default: those named like FILE.", &perf_dbs},
       {"--no-perf-db", "", "Use no perf-db.", &no_perf_db},
       {"--no-db", "", "No effect: no other find-db is ever read.", &shared.no_db},
       {"--ignore", "KIND", "Pass over one kind of finding. Repeatable.", &ignored}});
}

absl::StatusOr<AuditRequest> AuditFlags::ToRequest() const {
  AuditRequest request{.path = file, .perf_dbs = perf_dbs, .use_perf_dbs = !no_perf_db};
  FP_ASSIGN_OR_RETURN(request.choices, shared.ToChoices());
  for (const std::string& name : ignored) {
    const std::optional<FindingKind> kind = ParseEnum<FindingKind>(kFindingKindNames, name);
    if (!kind) return BadInput("--ignore: %s", UnknownName("kind", name, kFindingKindNames));
    request.kinds.Set(*kind, false);
  }
  return request;
}

Command DbCommand() {
  return {.name = "db",
          .summary = "Audit, compare, merge and repair MIOpen's find-dbs and perf-dbs.",
          .details = "Example: firstpick db audit gfx942130.HIP.fdb.txt",
          .subcommands = {DbAuditCommand(), DbDiffCommand(), DbMergeCommand(), DbRepairCommand()}};
}

}  // namespace firstpick::cli
