#include "output/databases.h"

#include <ranges>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/table.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

// Find runs anew whatever the databases hold, tunes each solver, and stores both results.
constexpr std::string_view kRetuneVariables = "MIOPEN_FIND_MODE=NORMAL MIOPEN_FIND_ENFORCE=SEARCH_DB_UPDATE";

std::string FindingAsText(const std::string& path, const Finding& finding) {
  std::string out = absl::StrFormat("%s:%d: %s", BaseName(path), finding.line, NameOf(finding.kind));
  if (finding.loss_ms > 0) absl::StrAppendFormat(&out, ", about %s a call", FormatMilliseconds(finding.loss_ms));
  if (!finding.key.empty()) out.append("\n  ").append(finding.key);
  absl::StrAppendFormat(&out, "\n  %s%s\n", finding.solver.empty() ? "" : PlainOrQuoted(finding.solver) + ": ",
                        finding.message);
  return out;
}

void WriteFinding(JsonWriter& json, const Finding& finding) {
  json.Field("kind", NameOf(finding.kind));
  json.Field("line", finding.line);
  json.Field("problem", finding.key);
  json.Field("solver", finding.solver);
  json.Field("loss_ms", finding.loss_ms);
  json.Field("message", finding.message);
  json.Field("command", DriverCommandOf(finding.key));
}

std::string LossesAsText(const Written& written) {
  const MendTally& tally = written.tally;
  std::string out;
  if (tally.lost_any()) {
    out = absl::StrFormat("Dropped %s, %s and %s.\n", Counted(tally.dropped_entries, "entry", "entries"),
                          Counted(tally.dropped_records, "whole record", "whole records"),
                          Counted(tally.dropped_lines, "damaged or duplicate line", "damaged or duplicate lines"));
  }
  if (tally.unjudged_records > 0) {
    absl::StrAppendFormat(&out, "Kept %s that no catalogue can wholly judge.\n",
                          Counted(tally.unjudged_records, "record", "records"));
  }
  if (!written.original.empty()) absl::StrAppendFormat(&out, "The original is kept as %s.\n", written.original);
  return out;
}

void WriteLosses(JsonWriter& json, const Written& written) {
  json.Field("dropped_records", written.tally.dropped_records);
  json.Field("dropped_lines", written.tally.dropped_lines);
  json.Field("dropped_entries", written.tally.dropped_entries);
  json.Field("unjudged_records", written.tally.unjudged_records);
  json.Field("original", written.original.empty() ? std::nullopt : std::optional(written.original));
}

std::string_view PolicyOf(const Merged& merged) { return kMergePolicyNames[static_cast<size_t>(merged.policy)]; }

}  // namespace

void WriteAuditAsText(const AuditReport& report, size_t most, const std::function<void(std::string_view)>& write) {
  const AuditSubject& subject = report.subject();
  const DbDocument& document = *subject.document;
  const Standard& first = subject.judge.standards.front();
  std::string out = absl::StrFormat(
      "%s: %s for %s%s\n", document.path(), Counted(document.records(), "record", "records"), subject.device,
      first.version ? ", " + first.catalogue.library + " " + FormatVersion(*first.version) : "");
  if (document.predicted_records() > 0) out += "Exported predictions are not audited.\n";
  const std::vector<std::string>& perf_dbs = subject.perf_db_paths;
  out += perf_dbs.empty() ? "No perf-db, so tuning is not checked.\n" : "Perf-db: " + Join(perf_dbs, ", ") + "\n";
  if (const std::optional<int64_t> known = report.in_baseline()) {
    absl::StrAppendFormat(&out, "Left out %s that the baseline has too.\n", Counted(*known, "finding", "findings"));
  }
  if (report.size() == 0) return write(out + "No findings.\n");

  absl::StrAppendFormat(&out, "%s; %s flagged.\n\n", Counted(std::ssize(report), "finding", "findings"),
                        Counted(report.flagged_records(), "record", "records"));
  Table table({"kind", ">findings", ">estimated loss"});
  for (const auto& [kind, total] : report.totals()) {
    table.AddRow(
        {NameOf(kind), GroupDigits(total.findings), total.loss_ms > 0 ? FormatMilliseconds(total.loss_ms) : "-"});
  }
  table.AppendTo(out);
  write(out + "\n");
  for (size_t rank = 0; rank < std::min(most, report.size()); ++rank)
    write(FindingAsText(document.path(), report[rank]));
  if (report.size() > most) {
    write(absl::StrFormat("... and %s more; see --max, --json and --commands.\n",
                          GroupDigits(static_cast<int64_t>(report.size() - most))));
  }
  if (const std::string commands = RetuneCommands(report, most, "  "); !commands.empty()) {
    write(absl::StrFormat("\nTo retune, run these with %s:\n%s", kRetuneVariables, commands));
  }
}

void WriteAuditAsJson(const AuditReport& report, size_t most, const std::function<void(std::string_view)>& write) {
  const AuditSubject& subject = report.subject();
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("file", subject.document->path());
    json.Field("device", subject.device);
    json.Field("miopen_version", FormatVersion(subject.options.miopen_version));
    json.Key("perf_dbs").Array(subject.perf_db_paths);
    json.Field("records", subject.document->records());
    json.Field("predicted_records", subject.document->predicted_records());
    json.Field("flagged_records", report.flagged_records());
    if (report.in_baseline()) json.Field("baseline_findings", report.in_baseline());
    json.Key("counts").Object([&] {
      for (const auto& [kind, total] : report.totals()) json.Field(NameOf(kind), total.findings);
    });
    json.Key("findings").Objects(std::views::iota(size_t{0}, std::min(most, report.size())), [&](size_t rank) {
      WriteFinding(json, report[rank]);
      write(std::exchange(out, {}));
    });
  });
  write(out);
}

std::string AsText(const PerfDbAudit& audit, size_t most) {
  std::string out = absl::StrFormat("%s: %s for %s, MIOpen %s\n%s.\n", audit.path,
                                    Counted(std::ssize(*audit.db), "record", "records"), audit.ranker.device().Name(),
                                    FormatVersion(audit.ranker.miopen_version()),
                                    Counted(std::ssize(audit.findings), "finding", "findings"));
  for (const Finding& finding : std::span(audit.findings).first(std::min(most, audit.findings.size())))
    out += FindingAsText(audit.path, finding);
  return audit.findings.size() > most ? out + "... and more; see --max and --json.\n" : out;
}

std::string AsJson(const PerfDbAudit& audit, size_t most) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("file", audit.path);
    json.Field("device", audit.ranker.device().Name());
    json.Field("miopen_version", FormatVersion(audit.ranker.miopen_version()));
    json.Field("records", audit.db->size());
    json.Key("findings")
        .Objects(std::span(audit.findings).first(std::min(most, audit.findings.size())),
                 [&](const Finding& finding) { WriteFinding(json, finding); });
  });
}

std::string RetuneCommands(const AuditReport& report, size_t most, std::string_view indent) {
  std::string out;
  for (const std::string_view key : report.KeysToRetune(most)) {
    if (const std::string command = DriverCommandOf(key); !command.empty()) out.append(indent).append(command) += '\n';
  }
  return out;
}

std::string RepairAsText(const Repaired& repaired) {
  const Written& written = repaired.written;
  return absl::StrFormat("Wrote %s to %s, %s of them mended.\n%s", Counted(written.records, "record", "records"),
                         written.path, GroupDigits(repaired.rewritten), LossesAsText(written));
}

std::string RepairAsJson(const Repaired& repaired) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("file", repaired.written.path);
    json.Field("records", repaired.written.records);
    json.Field("rewritten", repaired.rewritten);
    WriteLosses(json, repaired.written);
  });
}

std::string MergeAsText(const Merged& merged) {
  return absl::StrFormat("Wrote %s to %s%s. %s in several files, settled by the policy '%s'.\n%s",
                         Counted(merged.written.records, "record", "records"), merged.written.path,
                         merged.version ? ", for MIOpen " + FormatVersion(*merged.version) : "",
                         Counted(merged.shared, "problem was", "problems were"), PolicyOf(merged),
                         LossesAsText(merged.written));
}

std::string MergeAsJson(const Merged& merged) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("file", merged.written.path);
    json.Field("records", merged.written.records);
    json.Field("shared", merged.shared);
    json.Field("policy", PolicyOf(merged));
    json.Field("miopen_version", merged.version ? std::optional(FormatVersion(*merged.version)) : std::nullopt);
    WriteLosses(json, merged.written);
  });
}

}  // namespace firstpick::output
