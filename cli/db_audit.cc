#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "engine/base/status.h"
#include "engine/io/output_file.h"
#include "output/databases.h"
#include "workflows/databases/perf_dbs.h"

namespace firstpick::cli {
namespace {

constexpr size_t kShownByDefault = 20;

struct DbAuditFlags {
  AuditFlags audit;
  std::string max;
  std::string commands;
  std::string markdown;
  std::string baseline;
};

absl::StatusOr<Exit> RunAudit(const DbAuditFlags& flags) {
  const bool json = flags.audit.shared.json;
  size_t most = kShownByDefault;
  if (!flags.max.empty()) {
    FP_ASSIGN_OR_RETURN(most, ParsePositive("--max", flags.max));
  }
  const size_t most_as_json = flags.max.empty() ? SIZE_MAX : most;
  const OutputFile commands{flags.commands, FileKind::kList, {flags.audit.file, flags.baseline}};
  if (!flags.commands.empty()) FP_RETURN_IF_ERROR(CheckOutput(commands));
  const OutputFile summary{flags.markdown, FileKind::kSummary, commands.inputs};
  if (!summary.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(summary));
  FP_ASSIGN_OR_RETURN(const AuditRequest request, flags.audit.ToRequest());
  if (IsPerfDb(request.path)) {
    if (!flags.baseline.empty() || !flags.commands.empty()) {
      return BadInput("%s is a perf-db, and --baseline and --commands are for a find-db", request.path);
    }
    FP_ASSIGN_OR_RETURN(const PerfDbAudit audit, AuditPerfDb(request.path, request.choices, request.kinds, PrintNote));
    Print(json ? output::AsJson(audit, most_as_json) : output::AsText(audit, most));
    if (!summary.path.empty()) FP_RETURN_IF_ERROR(WriteOutput(summary, output::AsMarkdown(audit, most)));
    return audit.findings.empty() ? Exit::kFine : Exit::kFindings;
  }
  FP_ASSIGN_OR_RETURN(const AuditSubject subject, AuditSubject::Open(request, PrintNote));
  FP_ASSIGN_OR_RETURN(const AuditReport report, Audit(subject, request, flags.baseline, PrintNote));
  json ? output::WriteAuditAsJson(report, most_as_json, Print) : Print(output::AsText(report, most));
  if (!summary.path.empty()) FP_RETURN_IF_ERROR(WriteOutput(summary, output::AsMarkdown(report, most)));
  if (!flags.commands.empty()) FP_RETURN_IF_ERROR(WriteOutput(commands, output::RetuneCommands(report)));
  return report.size() == 0 ? Exit::kFine : Exit::kFindings;
}

}  // namespace

Command DbAuditCommand() {
  const auto flags = std::make_shared<DbAuditFlags>();
  Command command{
      .name = "audit",
      .summary = "Find a find-db's faulty and doubtful records, the costliest first.",
      .details =
          "Faults, which `db repair` mends:\n"
          "  malformed, duplicate, unknown-solver, removed-solver, renamed-solver, wrong-algorithm,\n"
          "  rejected (by the rules), wrong-workspace, impossible-time\n"
          "Doubts, which a new measurement settles:\n"
          "  omitted-solver  the record lacks a solver that is predicted to be at least twice as fast\n"
          "  slow-winner     the winner is at least three times slower than like problems suggest\n"
          "  missing-tuning  the winner is tunable and has no perf-db entry\n"
          "  invalid-config  a solver's perf-db entry does not suit the problem or the version\n"
          "  unknown-config  a solver's perf-db entry names no known kind of kernel\n\n"
          "Given a perf-db, it checks every entry for the last two.\n"
          "The status is 1 if there are findings. The version comes from the file's name, or else from its entries.\n\n"
          "Example: firstpick db audit gfx942130.HIP.fdb.txt --commands retune.txt",
      .flags = {{"--baseline", "OLD", "Report only the findings that this earlier find-db does not have.",
                 &flags->baseline},
                {"--max", "N", "Show at most N findings. Default: 20, or all with --json.", &flags->max},
                {"--commands", "FILE", "Write a driver command for each flagged problem.", &flags->commands},
                {"--markdown", "FILE", "Also write a summary for a pull request.", &flags->markdown}},
      .run = [flags] { return RunAudit(*flags); }};
  flags->audit.AddTo(command);
  return command;
}

}  // namespace firstpick::cli
