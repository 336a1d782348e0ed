#include <map>
#include <memory>
#include <set>

#include "cli/console.h"
#include "cli/db.h"
#include "cli/db_support.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/json.h"
#include "engine/io/table.h"

namespace firstpick::cli {
namespace {

constexpr int64_t kShownByDefault = 20;
// Find runs anew whatever the databases hold, tunes each solver, and stores both results.
constexpr std::string_view kRetuneVariables = "MIOPEN_FIND_MODE=NORMAL MIOPEN_FIND_ENFORCE=SEARCH_DB_UPDATE";

struct DbAuditFlags {
  AuditFlags audit;
  std::string file;
  std::string max;
  std::string commands;
};

struct Result {
  int64_t FlaggedRecords() const {
    std::set<size_t> flagged;
    for (const Finding& finding : findings) {
      if (finding.record) flagged.insert(*finding.record);
    }
    return std::ssize(flagged);
  }
  std::map<FindingKind, std::pair<int64_t, double>> CountAndLossOfKinds() const {
    std::map<FindingKind, std::pair<int64_t, double>> kinds;
    std::set<std::pair<FindingKind, int64_t>> seen;
    for (const Finding& finding : findings) {
      ++kinds[finding.kind].first;
      // A record's findings of one kind are alternatives, and the costliest comes first.
      if (seen.emplace(finding.kind, finding.line).second) kinds[finding.kind].second += finding.loss_ms;
    }
    return kinds;
  }

  const DbDocument& document;
  const Auditing& auditing;
  std::span<const Finding> findings;
  std::span<const Finding> shown;
};

// One for each problem, in the findings' order.
std::vector<std::string> RetuneCommands(std::span<const Finding> findings) {
  std::set<std::string_view> seen;
  std::vector<std::string> commands;
  for (const Finding& finding : findings) {
    if (finding.kind == FindingKind::kDuplicate || !seen.insert(finding.key).second) continue;
    if (std::string command = DriverCommandOf(finding.key); !command.empty()) commands.push_back(std::move(command));
  }
  return commands;
}

std::string AsJson(const Result& result) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("file", result.document.path);
    json.Field("device", result.auditing.ranker->device().Name());
    json.Field("miopen_version", FormatVersion(*result.auditing.version));
    json.Key("perf_dbs").Array(result.auditing.perf_db_paths);
    json.Field("records", result.document.records.size());
    json.Field("predicted_records", result.document.predictions.size());
    json.Field("flagged_records", result.FlaggedRecords());
    json.Key("counts").Object([&] {
      for (const auto& [kind, total] : result.CountAndLossOfKinds()) json.Field(NameOf(kind), total.first);
    });
    json.Key("findings").Objects(result.shown, [&](const Finding& finding) {
      json.Field("kind", NameOf(finding.kind));
      json.Field("line", finding.line);
      json.Field("problem", finding.key);
      json.Field("solver", finding.solver);
      json.Field("loss_ms", finding.loss_ms);
      json.Field("message", finding.message);
      json.Field("command", DriverCommandOf(finding.key));
    });
  });
  return out;
}

void AppendFinding(std::string& out, const std::string& path, const Finding& finding) {
  absl::StrAppendFormat(&out, "%s:%d: %s", BaseName(path), finding.line, NameOf(finding.kind));
  if (finding.loss_ms > 0) absl::StrAppendFormat(&out, ", about %s a call", FormatMilliseconds(finding.loss_ms));
  if (!finding.key.empty()) out += "\n  " + finding.key;
  absl::StrAppendFormat(&out, "\n  %s%s\n", finding.solver.empty() ? "" : PlainOrQuoted(finding.solver) + ": ",
                        finding.message);
}

std::string AsText(const Result& result) {
  const DbDocument& document = result.document;
  std::string out = absl::StrFormat("%s: %s for %s, MIOpen %s\n", document.path,
                                    Counted(std::ssize(document.records), "record", "records"),
                                    result.auditing.ranker->device().Name(), FormatVersion(*result.auditing.version));
  if (!document.predictions.empty()) out += "Exported predictions are not audited.\n";
  const std::vector<std::string>& perf_dbs = result.auditing.perf_db_paths;
  out += perf_dbs.empty() ? "No perf-db, so tuning is not checked.\n" : "Perf-db: " + Join(perf_dbs, ", ") + "\n";
  if (result.findings.empty()) return out + "No findings.\n";

  absl::StrAppendFormat(&out, "%s; %s flagged.\n\n", Counted(std::ssize(result.findings), "finding", "findings"),
                        Counted(result.FlaggedRecords(), "record", "records"));
  Table table({"kind", ">findings", ">estimated loss"});
  for (const auto& [kind, total] : result.CountAndLossOfKinds()) {
    table.AddRow({NameOf(kind), GroupDigits(total.first), total.second > 0 ? FormatMilliseconds(total.second) : "-"});
  }
  table.AppendTo(out);
  out += '\n';
  for (const Finding& finding : result.shown) AppendFinding(out, document.path, finding);
  if (const int64_t more = std::ssize(result.findings) - std::ssize(result.shown); more > 0) {
    absl::StrAppendFormat(&out, "... and %s more; see --max, --json and --commands.\n", GroupDigits(more));
  }
  if (const std::vector<std::string> commands = RetuneCommands(result.shown); !commands.empty()) {
    absl::StrAppendFormat(&out, "\nTo retune, run these with %s:\n  %s\n", kRetuneVariables, Join(commands, "\n  "));
  }
  return out;
}

absl::StatusOr<Exit> RunAudit(const DbAuditFlags& flags) {
  const bool json = flags.audit.shared.json;
  int64_t most = json ? INT64_MAX : kShownByDefault;
  if (!flags.max.empty()) {
    FP_ASSIGN_OR_RETURN(most, ParsePositive("--max", flags.max));
  }
  if (!flags.commands.empty() && IsSameFile(flags.commands, flags.file)) {
    return BadInput("--commands: %s is the database itself", flags.commands);
  }
  FP_ASSIGN_OR_RETURN(const FindingKinds kinds, flags.audit.Kinds());
  FP_ASSIGN_OR_RETURN(const DbDocument document, DbDocument::Load(flags.file));
  FP_ASSIGN_OR_RETURN(const Auditing auditing, flags.audit.Open(document, kinds, /*needs_device=*/true));
  const std::vector<Finding> findings = Audit(document, auditing.Basis(kinds));
  const Result result{document, auditing, findings,
                      std::span(findings).first(std::min(findings.size(), static_cast<size_t>(most)))};
  Print(json ? AsJson(result) : AsText(result));
  if (!flags.commands.empty()) {
    std::string text;
    for (const std::string& command : RetuneCommands(findings)) text += command + "\n";
    FP_RETURN_IF_ERROR(WriteFileAtomically(flags.commands, text));
  }
  return findings.empty() ? Exit::kFine : Exit::kFindings;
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
          "  missing-tuning  the winner is tunable and has no perf-db entry\n\n"
          "The status is 1 if there are findings. The version comes from the file's name, or else from its entries.",
      .flags = {{"FILE", "", "A find-db, plain or .bz2.", &flags->file, true},
                {"--max", "N", "Show at most N findings. Default: 20, or all with --json.", &flags->max},
                {"--commands", "FILE", "Write a driver command for each flagged problem.", &flags->commands}},
      .run = [flags] { return RunAudit(*flags); }};
  flags->audit.AddTo(command);
  return command;
}

}  // namespace firstpick::cli
