#include "output/report_summary.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"
#include "firstpick/format/ranking_output.h"
#include "output/problem_words.h"
#include "output/report_findings.h"
#include "output/words.h"
#include "workflows/shapes.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::Log;
using workload::ProblemDiagnosis;
using workload::Verdict;
using workload::Workload;

// Less than this is no stall that anyone would look into.
constexpr double kNoticeableMs = 1000;

std::string DescribeSearch(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  const workload::SearchCost& cost = diagnosis.search;
  const int64_t searching = std::ranges::count(diagnosis.problems, true, &ProblemDiagnosis::searches);
  if (searching == 0) return "";
  std::string which = CountProblems(searching);
  if (searching < std::ssize(diagnosis.problems)) which += " of " + GroupDigits(std::ssize(diagnosis.problems));
  if (work.log.ran_on_picks) {
    return absl::StrFormat("Without firstpick, MIOpen would have searched for about %s, for %s.",
                           FormatDuration(cost.total_ms()), which);
  }
  const double clocked_ms = work.log.elapsed_in_search_ms;
  std::string text =
      clocked_ms > 0
          ? absl::StrFormat("By the log's clock, MIOpen's search stalled this program for %s. ",
                            FormatDuration(clocked_ms))
          : absl::StrFormat("MIOpen's search stalls this program for about %s. ", FormatDuration(cost.total_ms()));
  absl::StrAppendFormat(
      &text,
      "%s %s, so it times every solver first: an estimated %s of timing, and %s of compiling if its kernel cache is "
      "empty.",
      work.habits.ignores_records ? "MIOPEN_FIND_MODE=NORMAL makes it search for" : "It has no record for", which,
      FormatDuration(cost.timing_ms), FormatDuration(cost.compiling_ms));
  if (cost.needless_naive_ms > cost.total_ms() / 4) {
    absl::StrAppendFormat(&text, " %s of the stall goes to timing the naive solver, which does not win.",
                          FormatPercent(cost.needless_naive_ms / cost.total_ms(), 0));
  }
  if (!work.version_is_known && cost.spared_naive_ms > cost.total_ms() / 4) {
    absl::StrAppendFormat(&text, " Before ROCm 7.14 it also times the naive solver, for about %s more.",
                          FormatDuration(cost.spared_naive_ms));
  }
  return text + " Each new image size or batch size searches again.";
}

std::string DescribeCalls(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  const ProblemDiagnosis& first = diagnosis.problems.front();
  if (diagnosis.total_ms == 0) return "No solver applies to any of the problems.";
  const int64_t timed = std::ranges::count_if(diagnosis.problems, &ProblemDiagnosis::IsTimedInLog);
  const bool all_timed = timed == std::ssize(diagnosis.problems);
  std::string text = absl::StrFormat("%s, the time for %s of %s is %s%s.",
                                     all_timed   ? "As the log measured it"
                                     : timed > 0 ? "With the log's own times, and else the best picks"
                                                 : "With the best picks",
                                     diagnosis.calls == 0 ? "one call each" : Counted(diagnosis.calls, "call", "calls"),
                                     Counted(std::ssize(diagnosis.problems), "distinct problem", "distinct problems"),
                                     all_timed ? "" : "about ", FormatDuration(diagnosis.total_ms));
  if (diagnosis.problems.size() > 1) {
    absl::StrAppendFormat(&text, " The costliest, with %s, is: %s.", FormatPercent(diagnosis.Share(first), 0),
                          DescribeLayer(*first.logged));
  }
  if (work.log.has_only_keys) text += " The log has keys but no commands, so it does not tell how often each ran.";
  if (work.log.lacks_counts) text += " TunableOp does not tell how often each ran.";
  for (const std::string& omission : work.log.omissions) text += " This has " + omission + '.';
  return text;
}

std::string DescribeWhoseTimes(const Workload& work) {
  std::set<std::string> own, lenders;
  double borrowed_ms = 0;
  double rule_ms = 0;
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.solutions.empty() || problem.IsTimedInLog()) continue;
    const Operation operation = OperationOf(problem.logged->problem);
    if (work.ranker.catalog(operation) == "native")
      own.emplace(operation == Operation::kGemm ? "GEMMs" : "convolutions");
    if (const std::string_view lender = problem.solutions.front().borrowed_from; !lender.empty()) {
      lenders.emplace(lender);
      borrowed_ms += problem.total_ms();
    }
    if (problem.solutions.front().source == Source::kRule) rule_ms += problem.total_ms();
  }
  std::vector<std::string> sentences;
  if (!lenders.empty()) {
    sentences.push_back(
        absl::StrFormat("%s of the time is borrowed: it was learned from %s and scaled by peak rates, so it may be far "
                        "off on this GPU.",
                        FormatPercent(borrowed_ms / work.diagnosis.total_ms, 0), absl::StrJoin(lenders, " and from ")));
  }
  if (rule_ms > work.diagnosis.total_ms / 10) {
    sentences.push_back(FormatPercent(rule_ms / work.diagnosis.total_ms, 0) +
                        " of the time is a guess from peak rates, with no measurement behind it.");
  }
  if (!own.empty()) {
    sentences.push_back(
        absl::StrFormat("The times of %s are those of firstpick's own kernels. The vendor's library, "
                        "which a framework would call, may be much nearer to the roofline.",
                        absl::StrJoin(own, " and ")));
  }
  return Join(sentences, " ");
}

std::string DescribeTuned(const Diagnosis& diagnosis) {
  int64_t count = 0;
  double tuned_ms = 0;
  double roofline_ms = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (!problem.logged->tuned) continue;
    ++count;
    tuned_ms += problem.weight() * problem.logged->tuned->time_ms;
    roofline_ms += problem.weight() * problem.roofline_ms;
  }
  if (count == 0) return "";
  return absl::StrFormat("TunableOp measured the vendor's kernels for %s: %s in all, where the roofline is %s.",
                         CountProblems(count), FormatDuration(tuned_ms), FormatDuration(roofline_ms));
}

// Several warnings may bear on one problem, which loses its time once.
double LostToWorkspaceMs(const Diagnosis& diagnosis, int64_t& problems) {
  std::map<const workload::LoggedProblem*, double> lost;
  for (const workload::WarningDiagnosis& judged : diagnosis.warnings) {
    if (judged.verdict < Verdict::kUnknown) lost[judged.logged] = std::max(lost[judged.logged], judged.lost_ms);
  }
  problems = std::ssize(lost);
  double total = 0;
  for (const auto& [problem, ms] : lost) total += ms;
  return total;
}

std::string CountWarnings(const Log& log) {
  int64_t count = 0;
  for (const workload::WorkspaceWarning& warning : log.warnings) count += warning.count;
  return "The log has " + Counted(count, "warning", "warnings") + " about workspace";
}

// The troubles then say what the warnings cost.
bool RanOutOfSolvers(const Log& log) {
  return std::ranges::any_of(log.troubles, [](const workload::LoggedTrouble& trouble) {
    return trouble.kind == workload::Trouble::kNoSolverFound && trouble.activity.warning;
  });
}

std::string DescribeWarnings(const Workload& work) {
  const std::vector<workload::WarningDiagnosis>& warnings = work.diagnosis.warnings;
  if (warnings.empty() || RanOutOfSolvers(work.log)) return "";
  int64_t problems = 0;
  const double lost_ms = LostToWorkspaceMs(work.diagnosis, problems);
  if (problems > 0) {
    return absl::StrFormat("%s: %s lost %s for want of it, which costs about %s.", CountWarnings(work.log),
                           CountProblems(problems),
                           warnings.front().verdict == Verdict::kCostsWinner ? "the best solver" : "a faster solver",
                           FormatDuration(lost_ms));
  }
  if (warnings.front().verdict == Verdict::kHarmless)
    return CountWarnings(work.log) + ": harmless, as no winner was lost.";
  return CountWarnings(work.log) + ": no winner is known to be lost, but some match no logged problem.";
}

std::string DescribeChoices(const Diagnosis& diagnosis) {
  int64_t chosen = 0;
  int64_t same = 0;
  double chosen_ms = 0;
  double picks_ms = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (!problem.choice) continue;
    ++chosen;
    same += problem.choice->solver == problem.choice->pick.solver ? 1 : 0;
    chosen_ms += problem.weight() * problem.choice->time_ms;
    picks_ms += problem.weight() * problem.choice->time_ms / problem.choice->slowdown;
  }
  if (chosen == 0) return "";
  const std::string text =
      absl::StrFormat("The log has MIOpen's choice for %s. As MIOpen timed them, their calls take %s",
                      CountProblems(chosen), FormatDuration(chosen_ms));
  if (same == chosen) return text + ", and firstpick picks the same.";
  return absl::StrFormat("%s. firstpick picks another solver for %d, with which they would take about %s.", text,
                         chosen - same, FormatDuration(picks_ms));
}

std::string DescribeNaiveOnly(const Diagnosis& diagnosis) {
  int64_t count = 0;
  double share = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    count += problem.naive_only ? 1 : 0;
    share += problem.naive_only ? diagnosis.Share(problem) : 0;
  }
  if (share < 0.1) return "";
  return absl::StrFormat(
      "%s of the time goes to %s that only the naive solver can run, where no choice of solver will help.",
      FormatPercent(share, 0), CountProblems(count));
}

std::string DescribeElsewhere(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  const Log& log = work.log;
  int64_t ignored = 0;
  double ours_ms = LostToWorkspaceMs(diagnosis, ignored);
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    ours_ms += problem.total_ms();
  }
  ours_ms += log.elapsed_in_search_ms > 0 ? log.elapsed_in_search_ms : diagnosis.search.total_ms();
  const std::string others = log.other_commands == 0 ? ""
                                                     : absl::StrFormat(" It also has %s of other operations.",
                                                                       Counted(log.other_commands, "call", "calls"));
  if (log.elapsed_ms > std::max(kNoticeableMs, 4 * ours_ms)) {
    return absl::StrFormat(
        "The log spans %s, and these problems explain only about %s of that: the time went elsewhere.%s",
        FormatDuration(log.elapsed_ms), FormatDuration(ours_ms), others);
  }
  // Where MIOpen guesses, its solvers may be far slower than the picks.
  const bool guesses = std::ranges::any_of(diagnosis.problems, [](const ProblemDiagnosis& problem) {
    return problem.record == workload::Record::kMissing && !problem.searches && !problem.choice;
  });
  if (ours_ms >= kNoticeableMs || guesses || diagnosis.calls == 0 || !log.troubles.empty()) return "";
  // A network's file tells of no run, and a logged one took the vendor's times.
  if (!work.InvolvesMiopen() || !log.problems.front().layers.empty()) return "";
  return "That is under a second in all, so if the logged run was slow, its time went elsewhere." + others;
}

}  // namespace

std::string DescribeWorkSetting(const Workload& work) {
  const Ranker& ranker = work.ranker;
  if (!work.Has(Operation::kConvolution)) return DescribeSetting(ranker, Operation::kGemm);
  std::string text = DescribeSetting(ranker, Operation::kConvolution);
  if (work.InvolvesMiopen() && !work.version_is_known) text += " (assumed: the log names no version)";
  if (!work.Has(Operation::kGemm) || ranker.catalog(Operation::kGemm) == ranker.catalog(Operation::kConvolution))
    return text;
  return absl::StrFormat("%s; for GEMMs, %s catalogue", text, ranker.catalog(Operation::kGemm));
}

std::vector<Statement> Summarise(const Workload& work) {
  std::vector<Statement> statements = DescribeTroubles(work.log);
  for (const std::string& text : {DescribeSearch(work), DescribeCalls(work), DescribeWhoseTimes(work),
                                  DescribeNaiveOnly(work.diagnosis), DescribeTuned(work.diagnosis),
                                  DescribeChoices(work.diagnosis), DescribeWarnings(work), DescribeElsewhere(work)}) {
    if (!text.empty()) statements.push_back({text});
  }
  return statements;
}

std::vector<Statement> SummariseMessages(const Log& log) {
  std::vector<Statement> statements = DescribeTroubles(log);
  if (!log.warnings.empty() && !RanOutOfSolvers(log)) {
    statements.push_back({CountWarnings(log) + ". They matter only where the skipped solver is the fastest."});
  }
  statements.push_back(
      {absl::StrFormat("The log names no convolution, so it cannot show %s. For that, log a run like this:",
                       log.crash ? "which one the run died in" : "where the time goes"),
       LoggingCommand(log)});
  return statements;
}

std::vector<ShapeTotal> TotalsByShape(const Diagnosis& diagnosis) {
  std::vector<ShapeTotal> totals;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    // It is the only declared operation that a workload has.
    const bool is_attention = OperationOf(problem.logged->problem) == Operation::kDeclared;
    const std::string_view shape = is_attention ? "attention" : workflows::ShapeOf(problem.logged->problem);
    auto total = std::ranges::find(totals, shape, &ShapeTotal::shape);
    if (total == totals.end()) total = totals.insert(total, {shape});
    ++total->problems;
    total->calls += problem.logged->calls;
    total->total_ms += problem.total_ms();
    total->search_ms += problem.search_ms;
  }
  std::ranges::stable_sort(totals, std::greater(), &ShapeTotal::total_ms);
  return totals;
}

std::string DescribeTail(const Diagnosis& diagnosis, size_t shown) {
  if (shown >= diagnosis.problems.size()) return "";
  const std::span<const ProblemDiagnosis> tail = std::span(diagnosis.problems).subspan(shown);
  double ms = 0;
  for (const ProblemDiagnosis& problem : tail) ms += problem.total_ms();
  return absl::StrFormat("The rest, %s, come to %s, or %s of the time.", CountProblems(std::ssize(tail)),
                         FormatDuration(ms), FormatPercent(diagnosis.total_ms > 0 ? ms / diagnosis.total_ms : 0));
}

}  // namespace firstpick::output
