#include "output/explanation.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/table.h"
#include "firstpick/format/explanation_output.h"
#include "firstpick/format/ranking_output.h"
#include "output/problem_words.h"
#include "output/solver_words.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

constexpr size_t kCandidatesShown = 8;

std::string OriginOf(const SolverTrace& trace) {
  std::string text = DescribeBasis(*trace.solution);
  const auto used = std::ranges::find(trace.measurements, Measurement::Use::kUsed, &Measurement::use);
  if (used != trace.measurements.end()) absl::StrAppendFormat(&text, ", %s:%d", BaseName(used->file), used->line);
  if (trace.held_behind != nullptr) text += "; too unsure to lead";
  return trace.removed_by.empty() ? text : text + "; beyond the limits";
}

void AppendCandidates(std::string& out, std::span<const SolverTrace> candidates) {
  Table table({">rank", "solver", ">time", ">80% interval", ">workspace", "the time is"});
  const size_t shown = std::min(candidates.size(), kCandidatesShown);
  for (const SolverTrace& trace : candidates.first(shown)) {
    const Solution& solution = *trace.solution;
    table.AddRow({trace.rank > 0 ? std::to_string(trace.rank) : "-", trace.solver->Label(),
                  FormatMilliseconds(solution.time_ms), DescribeInterval(solution),
                  FormatBytes(solution.workspace_bytes), OriginOf(trace)});
  }
  table.AppendTo(out);
  if (shown < candidates.size()) absl::StrAppendFormat(&out, "      and %d more\n", candidates.size() - shown);
}

// With no solver at all, the clauses are the only answer.
void AppendFirstRejections(std::string& out, std::span<const SolverTrace> rejected) {
  size_t shown = 0;
  for (const SolverTrace& trace : rejected) {
    if (IsRoutine(trace) || ++shown > kCandidatesShown) continue;
    absl::StrAppendFormat(&out, "  %s fails %s%s\n", trace.solver->Label(), trace.rejection->clause,
                          DescribeValues(*trace.rejection));
  }
}

}  // namespace

std::string SummariseExplanation(const Ranker& ranker, const workflows::Explained& explained, const Limits& limits) {
  const Problem& problem = explained.problem;
  const Explanation& explanation = explained.explanation;
  std::vector<SolverTrace> traces = explanation.solvers;
  const auto rejected =
      std::ranges::find_if(traces, [](const SolverTrace& trace) { return trace.rejection.has_value(); });
  const std::span<SolverTrace> candidates(traces.begin(), rejected);
  std::ranges::stable_partition(candidates, [](const SolverTrace& trace) { return trace.rank > 0; });

  std::string out = absl::StrFormat("%s on %s\n%s\n\n", FormatKey(problem),
                                    DescribeSetting(ranker, OperationOf(problem)), DescribeProblem(problem));
  if (candidates.empty()) {
    out += "No solver can run it.\n";
    AppendFirstRejections(out, {rejected, traces.end()});
  } else {
    AppendCandidates(out, candidates);
    if (const SolverTrace& first = candidates.front(); first.solution->source == Source::kModel) {
      AppendWrapped(out, "", "The model of the first: " + first.model_provenance + '.');
    }
    if (candidates.size() == 1) out += "No other solver can run it, so no choice of solver will help.\n";
    if (candidates.size() > 1 && !explanation.ranking.empty())
      out += DescribeConfidence(explanation.pick_confidence) + '\n';
  }
  for (const SolverTrace& trace : std::span(rejected, traces.end())) {
    if (!trace.rejection->veto.empty())
      AppendWrapped(out, "", trace.solver->Label() + " is vetoed: " + trace.rejection->veto);
  }
  AppendLimitCosts(out, explanation);

  std::optional<Solution> now;
  if (!explanation.ranking.empty()) now = explanation.ranking.front();
  const std::vector<std::string> misses = ListNearMisses(problem, now, ranker, limits);
  if (!misses.empty()) out += "\nOne change would let in more solvers. These times count the copies that it needs.\n";
  for (const std::string& miss : misses) absl::StrAppendFormat(&out, "    %s\n", miss);

  int64_t ignored = 0;
  for (const SolverTrace& trace : traces) {
    ignored += std::ssize(trace.measurements) -
               std::ranges::count(trace.measurements, Measurement::Use::kUsed, &Measurement::use);
  }
  absl::StrAppendFormat(&out, "\n--all has what drove each estimate, and why %s%s.\n",
                        Counted(traces.end() - rejected, "solver is rejected", "solvers are rejected"),
                        ignored > 0 ? " and " + Counted(ignored, "recorded time", "recorded times") + " ignored" : "");
  return out;
}

}  // namespace firstpick::output
