#include "output/databases.h"

#include <ranges>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/output_file.h"
#include "engine/io/table.h"
#include "output/markdown.h"
#include "output/words.h"
#include "workflows/databases/facts.h"

namespace firstpick::output {
namespace {

// Find runs anew whatever the databases hold, tunes each solver, and stores both results.
constexpr std::string_view kRetuneVariables = "MIOPEN_FIND_MODE=NORMAL MIOPEN_FIND_ENFORCE=SEARCH_DB_UPDATE";

// An audit of either kind of database, ready to be shown.
struct AuditView {
  std::span<const Fact> First(size_t most) const { return std::span(facts).first(std::min(most, facts.size())); }

  std::string path;
  std::string subject;  // "702 records for gfx942:304, MIOpen 3.5"
  std::vector<Fact> facts;
  std::string counts = {};
  std::vector<std::string> remarks = {};
};

std::string CountsOf(std::span<const Fact> facts, size_t findings) {
  if (facts.empty()) return "No findings";
  const std::string counted = Counted(std::ssize(facts), "finding", "findings");
  return facts.size() == findings ? counted
                                  : counted + ", in " + GroupDigits(static_cast<int64_t>(findings)) + " places";
}

AuditView ViewOf(const AuditReport& report) {
  const AuditSubject& subject = report.subject();
  const DbDocument& document = *subject.document;
  const Standard& first = subject.judge.standards.front();
  AuditView view{
      document.path(),
      absl::StrFormat("%s for %s%s", Counted(document.records(), "record", "records"), subject.device,
                      first.version ? ", " + first.catalogue.library + " " + FormatVersion(*first.version) : ""),
      GatherFacts(report.size(), [&](size_t rank) { return report[rank]; })};
  view.counts = CountsOf(view.facts, report.size());
  if (report.size() > 0) view.counts += "; " + Counted(report.flagged_records(), "record", "records") + " flagged";
  if (document.predicted_records() > 0) view.remarks.emplace_back("Exported predictions are not audited.");
  if (subject.perf_db_paths.empty()) view.remarks.emplace_back("No perf-db, so tuning is not checked.");
  if (const std::optional<int64_t> known = report.in_baseline()) {
    view.remarks.push_back("Left out " + Counted(*known, "finding", "findings") + " that the baseline has too.");
  }
  return view;
}

AuditView ViewOf(const PerfDbAudit& audit) {
  AuditView view{audit.path,
                 absl::StrFormat("%s for %s, MIOpen %s", Counted(std::ssize(*audit.db), "record", "records"),
                                 audit.ranker.device().Name(), FormatVersion(audit.ranker.miopen_version())),
                 GatherFacts(audit.findings.size(), [&](size_t rank) { return audit.findings[rank]; })};
  view.counts = CountsOf(view.facts, audit.findings.size());
  return view;
}

std::string LossOrDash(double loss_ms) { return loss_ms > 0 ? FormatMilliseconds(loss_ms) : "-"; }

std::string SolversOf(const Fact& fact, std::string (*spell)(std::string_view)) {
  std::vector<std::string> names(fact.solvers.size());
  std::ranges::transform(fact.solvers, names.begin(), spell);
  return Join(names, ", ");
}

std::string FactAsText(const std::string& path, const Fact& fact) {
  const Finding& finding = fact.costliest;
  std::string out = absl::StrFormat("%s:%d: %s", BaseName(path), finding.line, NameOf(finding.kind));
  if (finding.loss_ms > 0) absl::StrAppendFormat(&out, ", about %s a call", FormatMilliseconds(finding.loss_ms));
  if (!finding.key.empty()) out.append("\n  ").append(finding.key);
  absl::StrAppendFormat(&out, "\n  %s%s\n", finding.solver.empty() ? "" : PlainOrQuoted(finding.solver) + ": ",
                        finding.message);
  if (fact.count == 1) return out;
  return absl::StrFormat("%s  This occurs %s times%s%s.\n", out, GroupDigits(fact.count),
                         fact.solvers.size() > 1 ? ", with " + SolversOf(fact, PlainOrQuoted) : "",
                         fact.loss_ms > 0 ? ", and costs " + FormatMilliseconds(fact.loss_ms) + " in all" : "");
}

std::string FactsAsText(const AuditView& view, size_t most) {
  std::string out;
  for (const Fact& fact : view.First(most)) out += FactAsText(view.path, fact);
  if (view.facts.size() <= most) return out;
  return absl::StrFormat("%s... and %s more; see --max and --json.\n", out,
                         GroupDigits(static_cast<int64_t>(view.facts.size() - most)));
}

std::string ViewAsMarkdown(const AuditView& view, size_t most) {
  std::string out = absl::StrFormat("%s: the audit of %s\n\n%s. **%s.**\n", kSummaryStart, MarkdownCode(view.path),
                                    view.subject, view.counts);
  for (const std::string& remark : view.remarks) out += remark + "\n";
  if (view.facts.empty()) return out;
  out += "\n| Finding | Count | Estimated loss | Solvers | Costliest case |\n|---|---:|---:|---|---|\n";
  for (const Fact& fact : view.First(most)) {
    const Finding& finding = fact.costliest;
    absl::StrAppendFormat(&out, "| %s | %s | %s | %s | line %d %s: %s |\n", NameOf(finding.kind),
                          GroupDigits(fact.count), LossOrDash(fact.loss_ms), SolversOf(fact, MarkdownCode),
                          finding.line, MarkdownCode(finding.key), MarkdownCode(finding.message));
  }
  if (view.facts.size() > most) absl::StrAppendFormat(&out, "\nThese are the %d costliest.\n", most);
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

void WriteFacts(JsonWriter& json, const AuditView& view, size_t most) {
  json.Key("facts").Objects(view.First(most), [&](const Fact& fact) {
    json.Field("count", fact.count);
    json.Field("kind", NameOf(fact.costliest.kind));
    json.Key("solvers").Array(fact.solvers);
    json.Field("total_loss_ms", fact.loss_ms);
    json.Field("costliest_line", fact.costliest.line);
  });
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
  if (written.replaced_records > 0) {
    absl::StrAppendFormat(
        &out,
        "The earlier file had %s that the new one lacks, and is kept as %s. To add to a file, name it "
        "as an input of `db merge` too.\n",
        Counted(written.replaced_records, "record", "records"), written.original);
  } else if (!written.original.empty()) {
    absl::StrAppendFormat(&out, "The original is kept as %s.\n", written.original);
  }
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

std::string AsText(const AuditReport& report, size_t most) {
  const AuditView view = ViewOf(report);
  std::string out = absl::StrFormat("%s: %s\n", view.path, view.subject);
  const std::vector<std::string>& perf_dbs = report.subject().perf_db_paths;
  if (!perf_dbs.empty()) out += "Perf-db: " + Join(perf_dbs, ", ") + "\n";
  for (const std::string& remark : view.remarks) out += remark + "\n";
  out += view.counts + ".\n";
  if (view.facts.empty()) return out;

  Table table({"kind", ">places", ">estimated loss"});
  for (const auto& [kind, total] : report.totals()) {
    table.AddRow({NameOf(kind), GroupDigits(total.findings), LossOrDash(total.loss_ms)});
  }
  table.AppendTo(out += "\n");
  out += "\n" + FactsAsText(view, most);
  std::string commands;
  for (const Fact& fact : view.First(most)) {
    const std::string command = "  " + DriverCommandOf(fact.costliest.key) + "\n";
    const bool is_new = !Trim(command).empty() && commands.find(command) == std::string::npos;
    if (is_new && fact.costliest.kind != FindingKind::kDuplicate) commands += command;
  }
  if (commands.empty()) return out;
  return absl::StrFormat("%s\nTo retune, run these with %s (--commands lists all):\n%s", out, kRetuneVariables,
                         commands);
}

std::string AsMarkdown(const AuditReport& report, size_t most) { return ViewAsMarkdown(ViewOf(report), most); }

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
    WriteFacts(json, ViewOf(report), most);
    json.Key("findings").Objects(std::views::iota(size_t{0}, std::min(most, report.size())), [&](size_t rank) {
      WriteFinding(json, report[rank]);
      write(std::exchange(out, {}));
    });
  });
  write(out);
}

std::string AsText(const PerfDbAudit& audit, size_t most) {
  const AuditView view = ViewOf(audit);
  return absl::StrFormat("%s: %s\n%s.\n%s", view.path, view.subject, view.counts, FactsAsText(view, most));
}

std::string AsMarkdown(const PerfDbAudit& audit, size_t most) { return ViewAsMarkdown(ViewOf(audit), most); }

std::string AsJson(const PerfDbAudit& audit, size_t most) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("file", audit.path);
    json.Field("device", audit.ranker.device().Name());
    json.Field("miopen_version", FormatVersion(audit.ranker.miopen_version()));
    json.Field("records", audit.db->size());
    WriteFacts(json, ViewOf(audit), most);
    json.Key("findings")
        .Objects(std::span(audit.findings).first(std::min(most, audit.findings.size())),
                 [&](const Finding& finding) { WriteFinding(json, finding); });
  });
}

std::string RetuneCommands(const AuditReport& report) {
  std::string out;
  for (const std::string_view key : report.KeysToRetune()) {
    if (const std::string command = DriverCommandOf(key); !command.empty()) out += command + '\n';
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
