#include "firstpick/selector.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/rank/selection.h"

namespace firstpick {
namespace {

// The candidate may have parameters that the rules do not know.
bool StandsFor(const select::Candidate& candidate, const Solver& solver) {
  const select::Candidate own = CandidateOf(solver);
  return candidate.name == solver.Label() ||
         (candidate.name == own.name && std::ranges::includes(candidate.parameters, own.parameters));
}

}  // namespace

absl::StatusOr<select::Selector> CreateSelector(select::Task task, std::vector<select::Candidate> candidates,
                                                select::Store& store, const select::Policy& policy) {
  if (task.kernel.empty()) return BadInput("the task names no kernel");
  if (candidates.empty() || candidates.size() > kMostCandidates) {
    return BadInput("a selector takes 1 to %d candidates, not %d", kMostCandidates, candidates.size());
  }
  std::set<std::string> labels;
  for (const select::Candidate& candidate : candidates) {
    const std::string label = LabelOf(candidate);
    if (!labels.insert(label).second) return BadInput("two candidates are both %s", Quoted(label));
    for (const auto& [name, value] : candidate.parameters) {
      if (!std::isfinite(value)) return BadInput("%s: the parameter %s is not finite", Quoted(label), Quoted(name));
    }
    const select::Estimate estimate = candidate.estimate.value_or(select::Estimate{1, 0});
    if (!std::isfinite(estimate.time_ms + estimate.spread) || estimate.time_ms <= 0 || estimate.spread < 0) {
      return BadInput("%s: an estimate needs a time above 0 and a spread of at least 0", Quoted(label));
    }
  }
  return select::Selector(std::move(task), std::move(candidates), store, policy);
}

absl::StatusOr<select::Selector> CreateSelector(const Ranker& ranker, const Problem& problem,
                                                std::vector<select::Candidate> candidates, select::Store& store,
                                                const std::string& build, Limits limits, const select::Policy& policy) {
  limits.max_solutions = SIZE_MAX;
  FP_ASSIGN_OR_RETURN(const Ranking ranking, ranker.Rank(problem, limits));
  const std::span<const Solver> solvers = ranker.engine(OperationOf(problem)).solvers();
  for (select::Candidate& candidate : candidates) {
    const auto solver = std::ranges::find_if(solvers, [&](const Solver& each) { return StandsFor(candidate, each); });
    if (solver == solvers.end()) {
      if (std::ranges::count(solvers, candidate.name, &Solver::name) == 0) continue;
      return BadInput("the rules have %s, but not as %s", candidate.name, Quoted(LabelOf(candidate)));
    }
    const auto* const solution = std::ranges::find(ranking, &*solver, &Solution::solver);
    candidate.applies &= solution != ranking.end();
    if (candidate.applies && !candidate.estimate) candidate.estimate = EstimateOf(*solution);
  }
  return CreateSelector(TaskOf(Canonical(problem), std::string(ranker.catalog(OperationOf(problem))), build),
                        std::move(candidates), store, policy);
}

}  // namespace firstpick
