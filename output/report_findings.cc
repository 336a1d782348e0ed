#include "output/report_findings.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "firstpick/format/explanation_output.h"
#include "output/problem_words.h"
#include "output/solver_words.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;
using workload::Record;
using workload::Verdict;
using workload::WarningDiagnosis;

// A layer is called slow if it has this much of the time, and takes so many times its roofline.
constexpr double kLargeShare = 0.05;
constexpr double kFarFromRoofline = 25;

// Past the limit an item is only counted, since putting it into words takes time.
template <typename Describe>
void AddItem(FindingGroup& group, const Describe& describe) {
  constexpr int64_t kMostItems = 100;
  if (++group.count <= kMostItems) group.items.push_back(describe());
}

std::string Name(const workload::LoggedProblem& logged) {
  return absl::StrFormat("%s\n    %s", DescribeLayer(logged), FormatKey(logged.problem));
}

std::string NearMissLines(const Workload& work, const ProblemDiagnosis& problem) {
  std::string text;
  for (const std::string& miss : ListNearMisses(work, problem)) text += "\n    " + miss;
  return text;
}

bool LacksRecord(const ProblemDiagnosis& problem) {
  return problem.record == Record::kMissing && (problem.searches || !problem.choice);
}

std::string WithTime(const Solution& solution) {
  return absl::StrFormat("%s at %s", solution.solver->Label(), FormatMilliseconds(solution.time_ms));
}

FindingGroup Misses(const Workload& work) {
  const std::vector<ProblemDiagnosis>& problems = work.diagnosis.problems;
  const int64_t missing = std::ranges::count_if(problems, LacksRecord);
  const int64_t searching = std::ranges::count(problems, true, &ProblemDiagnosis::searches);
  if (work.log.ran_on_picks || (missing == 0 && searching == 0)) return {};
  FindingGroup group{
      "Not in the databases",
      absl::StrFormat("No record for %s of %d; %d will trigger a search at the first call (see the notes "
                      "in the table).",
                      CountProblems(missing), problems.size(), searching)};
  if (work.habits.ignores_records) {
    group.items.emplace_back("MIOPEN_FIND_MODE is NORMAL, which searches even where there is a record.");
  }
  if (searching < missing) {
    group.items.emplace_back("In immediate mode and under MIOPEN_FIND_MODE=FAST there is no search: MIOpen guesses.");
  }
  if (!work.HasDatabase(Source::kSystemDb)) {
    group.items.emplace_back("No system find-db was read. If the machine that ran this has one, name it with --db.");
  }
  group.count = std::ssize(group.items);
  return group;
}

FindingGroup NaiveOnly(const Workload& work) {
  FindingGroup group{"Only the naive kernel", ""};
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.naive_only) AddItem(group, [&] { return Name(*problem.logged) + NearMissLines(work, problem); });
  }
  if (group.items.empty()) return {};
  group.summary =
      absl::StrFormat("Only the naive solver applies to %s, so no choice of solver will help, nor will tuning.",
                      CountProblems(group.count));
  return group;
}

std::string DescribeSlow(const Workload& work, const ProblemDiagnosis& problem) {
  std::string text = absl::StrFormat("%s\n    It falls to %s at %s, %.0f times what the device's peak rate allows.",
                                     Name(*problem.logged), SolverOf(problem), FormatMilliseconds(problem.time_ms()),
                                     problem.times_roofline);
  if (problem.logged->tuned) return text;
  const Solution& pick = problem.solutions.front();
  if (problem.choice && pick.time_high_ms < problem.time_ms())
    text += "\n    As it is, it could have " + WithTime(pick) + '.';
  return text + NearMissLines(work, problem);
}

FindingGroup Slow(const Workload& work) {
  FindingGroup group{
      "Slow solvers",
      "These run far below what the device can do. Each has the changes that would let in other solvers."};
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.naive_only || !IsSlow(work.diagnosis, problem)) continue;
    AddItem(group, [&] { return DescribeSlow(work, problem); });
  }
  return group.items.empty() ? FindingGroup{} : group;
}

std::string DescribeChoice(const ProblemDiagnosis& problem) {
  const workload::Choice& choice = *problem.choice;
  const Solution& pick = choice.pick;
  const std::string text = absl::StrFormat("%s\n    MIOpen chose %s at %s.", Name(*problem.logged),
                                           choice.solver->Label(), FormatMilliseconds(choice.time_ms));
  if (choice.solver == pick.solver) {
    return absl::StrFormat("%s That is firstpick's pick too, which it expected at %s.", text,
                           FormatMilliseconds(pick.time_ms));
  }
  if (choice.pick_ms) {
    return absl::StrFormat("%s It timed firstpick's pick, %s, at %s.", text, pick.solver->Label(),
                           FormatMilliseconds(*choice.pick_ms));
  }
  return absl::StrFormat("%s The log has no time for firstpick's pick, %s, which is estimated at %s.", text,
                         pick.solver->Label(),
                         DescribeInterval(pick).empty() ? FormatMilliseconds(pick.time_ms) : DescribeInterval(pick));
}

FindingGroup Choices(const Diagnosis& diagnosis) {
  FindingGroup group{"What MIOpen chose", "The choices and times in the log, beside firstpick's."};
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.choice) AddItem(group, [&] { return DescribeChoice(problem); });
  }
  return group.items.empty() ? FindingGroup{} : group;
}

FindingGroup Tuned(const Diagnosis& diagnosis) {
  FindingGroup group{"What TunableOp measured", "The vendor's best kernel for each problem, as the file has it."};
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    const std::optional<workload::LoggedTime>& tuned = problem.logged->tuned;
    if (!tuned) continue;
    AddItem(group, [&] {
      return absl::StrFormat("%s\n    %s took %s, and reached %s of the roofline.", Name(*problem.logged),
                             tuned->solver, FormatMilliseconds(tuned->time_ms),
                             FormatPercent(problem.roofline_ms / tuned->time_ms, 0));
    });
  }
  return group.items.empty() ? FindingGroup{} : group;
}

FindingGroup Unsolved(const Workload& work) {
  FindingGroup group{"No solver", "No solver applies to these within the limits, and they add nothing to the total."};
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.time_ms() == 0) AddItem(group, [&] { return Name(*problem.logged); });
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
  const std::string key = Name(*judged.logged);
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
  for (const WarningDiagnosis& judged : diagnosis.warnings) AddItem(group, [&] { return DescribeWarning(judged); });
  return group;
}

FindingGroup Changes(const Diagnosis& diagnosis) {
  FindingGroup group{"What a change would buy",
                     "Each counts its copies, and wins even at the slow end of its interval."};
  // These few leave room for the problems in a short list.
  constexpr size_t kMostWholeChanges = 3;
  for (const workload::WholeChange& change :
       std::span(diagnosis.changes).first(std::min(diagnosis.changes.size(), kMostWholeChanges))) {
    AddItem(group, [&] {
      return absl::StrFormat("%s: %s in all, in place of %s", change.name, FormatMilliseconds(change.total_ms),
                             FormatMilliseconds(diagnosis.total_ms));
    });
  }
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.changes.empty()) continue;
    AddItem(group, [&] {
      std::string text = Name(*problem.logged);
      for (const workload::Change& change : problem.changes) {
        absl::StrAppendFormat(&text, "\n    %s: %.1f times as fast, with %s",
                              DescribeChange(problem.logged->problem, change),
                              problem.solutions.front().time_ms / change.time_ms(), WithTime(change.pick));
      }
      return text;
    });
  }
  return group.items.empty() ? FindingGroup{} : group;
}

}  // namespace

std::vector<FindingGroup> ListFindings(const Workload& work) {
  std::vector<FindingGroup> groups = {
      Misses(work), Choices(work.diagnosis), Tuned(work.diagnosis),    NaiveOnly(work),
      Slow(work),   Unsolved(work),          Warnings(work.diagnosis), Changes(work.diagnosis)};
  std::erase_if(groups, [](const FindingGroup& group) { return group.title.empty(); });
  return groups;
}

std::vector<SolverTrace> NearRejections(const Workload& work, const Problem& problem) {
  std::vector<SolverTrace> traces = work.ranker.Explain(problem).value().solvers;
  std::erase_if(traces, [](const SolverTrace& trace) { return !trace.rejection || IsRoutine(trace); });
  return traces;
}

bool IsSlow(const Diagnosis& diagnosis, const ProblemDiagnosis& problem) {
  return diagnosis.Share(problem) >= kLargeShare && problem.times_roofline >= kFarFromRoofline;
}

std::string SolverOf(const ProblemDiagnosis& problem) {
  if (problem.logged->tuned) return problem.logged->tuned->solver;
  if (problem.choice) return problem.choice->solver->Label();
  return problem.solutions.empty() ? "-" : problem.solutions.front().solver->Label();
}

std::string_view BasisOf(const ProblemDiagnosis& problem) {
  if (problem.IsTimedInLog()) return "measured";
  return problem.solutions.empty() ? "-" : BasisOf(problem.solutions.front());
}

std::vector<std::string> ListNearMisses(const Workload& work, const ProblemDiagnosis& problem) {
  std::optional<Solution> now;
  if (!problem.solutions.empty()) now = problem.solutions.front();
  return ListNearMisses(problem.logged->problem, now, work.ranker, work.limits);
}

std::string DescribeLayer(const workload::LoggedProblem& logged) {
  std::string text = DescribeProblem(logged.problem);
  if (logged.layers.empty()) return text;
  return absl::StrFormat("%s (%s%s)", text, logged.layers.front(), logged.layers.size() > 1 ? " and others" : "");
}

std::string DescribeRoofline(const ProblemDiagnosis& problem) {
  return absl::StrFormat("%s, %s", problem.time_ms() == 0 ? "-" : FormatPercent(problem.roofline_share(), 0),
                         workload::kBoundNames[static_cast<size_t>(problem.bound)]);
}

std::string DescribeTrouble(const ProblemDiagnosis& problem) {
  std::vector<std::string> notes;
  if (problem.searches || LacksRecord(problem)) notes.emplace_back(problem.searches ? "search" : "fallback");
  if (problem.record == Record::kPredicted) notes.emplace_back("exported");
  if (problem.naive_only) notes.emplace_back("naive only");
  if (problem.time_ms() == 0) notes.emplace_back("no solver");
  return Join(notes, ", ");
}

}  // namespace firstpick::output
