#include "output/report_findings.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "firstpick/format/explanation_output.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;
using workload::Record;
using workload::Verdict;
using workload::WarningDiagnosis;

// A change is advised when it saves a tenth of the whole workload's time.
constexpr double kWorthAChange = 0.9;

std::string CountProblems(int64_t count) { return Counted(count, "problem", "problems"); }

bool LacksRecord(const ProblemDiagnosis& problem) { return problem.record == Record::kMissing; }

std::string WithTime(const Solution& solution) {
  return absl::StrFormat("%s at %s", solution.solver->name, FormatMilliseconds(solution.time_ms));
}

FindingGroup Misses(const Workload& work) {
  const std::vector<ProblemDiagnosis>& problems = work.diagnosis.problems;
  const int64_t missing = std::ranges::count_if(problems, LacksRecord);
  const int64_t searching = std::ranges::count(problems, true, &ProblemDiagnosis::searches);
  if (missing == 0 && searching == 0) return {};
  FindingGroup group{
      "Not in the databases",
      absl::StrFormat("No record for %s of %d; %d will trigger a search at the first call (see the notes "
                      "in the table).",
                      CountProblems(missing), problems.size(), searching)};
  if (workload::IgnoresRecords(work.find_mode)) {
    group.items.emplace_back("MIOPEN_FIND_MODE is NORMAL, which searches even where there is a record.");
  }
  if (searching < missing) {
    group.items.emplace_back("In immediate mode and under MIOPEN_FIND_MODE=FAST there is no search: MIOpen guesses.");
  }
  if (!work.HasDatabase(Source::kSystemDb)) {
    group.items.emplace_back("No system find-db was read. If the machine that ran this has one, name it with --db.");
  }
  return group;
}

FindingGroup NaiveOnly(const Workload& work) {
  FindingGroup group{"Only the naive kernel", ""};
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (!problem.naive_only) continue;
    std::string text = FormatKey(problem.logged->problem);
    for (const SolverTrace& trace : NearRejections(work, problem.logged->problem)) {
      absl::StrAppendFormat(&text, "\n    %s fails %s%s", trace.solver->name, trace.rejection->clause,
                            DescribeValues(*trace.rejection));
    }
    group.items.push_back(std::move(text));
  }
  if (group.items.empty()) return {};
  group.summary =
      absl::StrFormat("Only the naive solver applies to %s, so no choice of solver will help, nor will tuning.",
                      CountProblems(std::ssize(group.items)));
  return group;
}

FindingGroup Unsolved(const Workload& work) {
  FindingGroup group{"No solver", "No solver applies to these within the limits, and they add nothing to the total."};
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.solutions.empty()) group.items.push_back(FormatKey(problem.logged->problem));
  }
  return group.items.empty() ? FindingGroup{} : group;
}

std::string DescribeWarning(const WarningDiagnosis& judged) {
  const workload::WorkspaceWarning& warning = *judged.warning;
  const std::string head =
      absl::StrFormat("line %d, %s: %s needs %s and got %s", warning.first_line,
                      Counted(warning.count, "time", "times"), judged.skipped ? warning.solver : Quoted(warning.solver),
                      FormatBytes(warning.required_bytes), FormatBytes(warning.provided_bytes));
  if (judged.verdict == Verdict::kUnknown)
    return absl::StrFormat("unknown: %s\n    No logged problem matches it.", head);
  const std::string key = FormatKey(judged.logged->problem);
  if (judged.verdict == Verdict::kHarmless) {
    return absl::StrFormat("harmless: %s\n    %s\n    %s fits, and beats its %s.", head, key,
                           WithTime(*judged.best_fitting), FormatMilliseconds(judged.skipped->time_ms));
  }
  const std::string instead = judged.best_fitting
                                  ? absl::StrFormat("the best that fits is %s: %s lost in all",
                                                    WithTime(*judged.best_fitting), FormatMilliseconds(judged.lost_ms))
                                  : "no solver fits";
  return absl::StrFormat("%s: %s\n    %s\n    It takes %s, and %s.",
                         judged.verdict == Verdict::kCostsWinner ? "costs the winner" : "costs time", head, key,
                         FormatMilliseconds(judged.skipped->time_ms), instead);
}

FindingGroup Warnings(const Diagnosis& diagnosis) {
  if (diagnosis.warnings.empty()) return {};
  FindingGroup group{"Workspace warnings", "MIOpen passed over these solvers for lack of workspace."};
  std::ranges::transform(diagnosis.warnings, std::back_inserter(group.items), DescribeWarning);
  return group;
}

FindingGroup Changes(const Diagnosis& diagnosis) {
  FindingGroup group{"What a change would buy", "Estimates, without the cost of converting tensors."};
  for (const workload::WholeChange& change : diagnosis.changes) {
    group.items.push_back(absl::StrFormat("%s throughout: %s in place of %s", change.name,
                                          FormatMilliseconds(change.total_ms), FormatMilliseconds(diagnosis.total_ms)));
  }
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.changes.empty()) continue;
    std::string& text = group.items.emplace_back(FormatKey(problem.logged->problem));
    for (const workload::Change& change : problem.changes) {
      absl::StrAppendFormat(&text, "\n    %s: %.1f times as fast, with %s", change.name,
                            problem.solutions.front().time_ms / change.pick.time_ms, WithTime(change.pick));
    }
  }
  return group.items.empty() ? FindingGroup{} : group;
}

std::string ExplainCommandLine(const Workload& work, const ProblemDiagnosis& problem) {
  return absl::StrFormat("firstpick explain --device %s --miopen-version %s %s", work.ranker.device().Name(),
                         FormatVersion(work.ranker.miopen_version()), FormatKey(problem.logged->problem));
}

// The flags that made this report what it is, so that the advised command sees the same.
std::string ExportCommandLine(const Workload& work) {
  std::string text = absl::StrFormat("firstpick export %s --out miopen-db --device %s",
                                     work.log.path == "-" ? "LOG" : ShellWord(work.log.path), work.file_base);
  for (const Database& database : work.ranker.engine(Operation::kConvolution).databases()) {
    text += " --db " + ShellWord(database.records->path());
  }
  const Limits& limits = work.limits;
  if (limits.max_workspace_bytes) absl::StrAppendFormat(&text, " --max-workspace %d", *limits.max_workspace_bytes);
  if (limits.deterministic) text += " --deterministic";
  if (limits.no_compile) text += " --no-compile";
  for (const std::string& solver : limits.excluded) text += " --exclude " + ShellWord(solver);
  if (!work.build.ok()) text += " --build X.Y.Z.TWEAK";
  return text;
}

}  // namespace

std::vector<FindingGroup> ListFindings(const Workload& work) {
  std::vector<FindingGroup> groups = {Misses(work), NaiveOnly(work), Unsolved(work), Warnings(work.diagnosis),
                                      Changes(work.diagnosis)};
  std::erase_if(groups, [](const FindingGroup& group) { return group.title.empty(); });
  return groups;
}

std::vector<NextStep> ListNextSteps(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  std::vector<NextStep> steps;
  int64_t wanted_bytes = 0;
  for (const WarningDiagnosis& judged : diagnosis.warnings) {
    if (judged.verdict < Verdict::kUnknown) wanted_bytes = std::max(wanted_bytes, judged.warning->required_bytes);
  }
  if (wanted_bytes > 0) {
    steps.push_back(
        {absl::StrFormat("Have the program give MIOpen %s of workspace: the lack of it costs faster solvers.",
                         FormatBytes(wanted_bytes))});
  }
  if (workload::IgnoresRecords(work.find_mode)) {
    steps.push_back({"Let MIOpen use its records.", "unset MIOPEN_FIND_MODE"});
  }
  if (const int64_t missing = std::ranges::count_if(diagnosis.problems, LacksRecord); missing > 0) {
    steps.push_back(
        {absl::StrFormat("For the %s without a record, export the confident picks and get commands to tune the rest.",
                         CountProblems(missing)),
         ExportCommandLine(work)});
  }
  const auto naive = std::ranges::find(diagnosis.problems, true, &ProblemDiagnosis::naive_only);
  if (naive != diagnosis.problems.end()) {
    steps.push_back(
        {absl::StrFormat("Reshape the layers that only the naive kernel takes. The costliest has %s of the time.",
                         FormatPercent(diagnosis.Share(*naive))),
         ExplainCommandLine(work, *naive)});
  }
  // They take no time, and so come last.
  if (diagnosis.problems.back().solutions.empty()) {
    steps.push_back({"See why some problems have no solver.", ExplainCommandLine(work, diagnosis.problems.back())});
  }
  for (const workload::WholeChange& change : diagnosis.changes) {
    if (change.total_ms > kWorthAChange * diagnosis.total_ms) break;
    steps.push_back({absl::StrFormat("Try %s: an estimated %s less time in all.", change.name,
                                     FormatPercent(1 - change.total_ms / diagnosis.total_ms))});
  }
  if (std::ranges::count(diagnosis.problems, Record::kPredicted, &ProblemDiagnosis::record) > 0) {
    steps.emplace_back("Some records are predictions. When there is time for MIOpen to measure them, take them out.",
                       "firstpick export --undo --out DIR");
  }
  if (steps.empty()) steps.emplace_back("Nothing: no search is due, and no large gain is in sight.");
  return steps;
}

std::vector<SolverTrace> NearRejections(const Workload& work, const Problem& problem) {
  // A log's problems are valid.
  std::vector<SolverTrace> traces = work.ranker.Explain(problem).value().solvers;
  std::erase_if(traces, [](const SolverTrace& trace) { return !trace.rejection || IsRoutine(trace); });
  return traces;
}

std::string DescribeTrouble(const ProblemDiagnosis& problem) {
  std::vector<std::string> notes;
  if (problem.searches || LacksRecord(problem)) notes.emplace_back(problem.searches ? "search" : "fallback");
  if (problem.record == Record::kPredicted) notes.emplace_back("exported");
  if (problem.naive_only) notes.emplace_back("naive only");
  if (problem.solutions.empty()) notes.emplace_back("no solver");
  return Join(notes, ", ");
}

}  // namespace firstpick::output
