#include "engine/rank/rank_engine.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/rank/confidence.h"

namespace firstpick {
namespace {

void RemoveForbidden(const Limits& limits, Ranking& ranking) {
  if (!limits.RemovesAnything()) return;
  ranking.erase(std::remove_if(ranking.begin(), ranking.end(), [&](const Solution& s) { return !limits.Allows(s); }),
                ranking.end());
}

void CutShort(const Limits& limits, Ranking& ranking) {
  if (ranking.size() > limits.max_solutions) ranking.resize(limits.max_solutions);
}

std::vector<Limit> LimitsAgainst(const Solution& solution, const Limits& limits) {
  std::vector<Limit> against;
  for (size_t i = 0; i < kLimitNames.size(); ++i) {
    if (const auto limit = static_cast<Limit>(i); limits.Forbids(limit, solution)) against.push_back(limit);
  }
  return against;
}

// `traces` are the solvers with a solution, best first.
std::vector<LimitCost> CostsOfLimits(std::span<const SolverTrace> traces) {
  std::vector<LimitCost> costs;
  for (size_t i = 0; i < kLimitNames.size(); ++i) {
    LimitCost cost{.limit = static_cast<Limit>(i)};
    bool past_the_pick = false;
    for (const SolverTrace& trace : traces) {
      past_the_pick |= trace.removed_by.empty();
      if (std::ranges::count(trace.removed_by, cost.limit) == 0) continue;
      ++cost.removed;
      if (!past_the_pick && !cost.pick_without && trace.removed_by.size() == 1) cost.pick_without = trace.solution;
    }
    if (cost.removed > 0) costs.push_back(cost);
  }
  return costs;
}

}  // namespace

RankEngine::RankEngine(Layers layers, size_t cache_entries) : merger_(std::move(layers)), cache_(cache_entries) {}

absl::StatusOr<Ranking> RankEngine::Rank(const Problem& problem, const Limits& limits) const {
  absl::StatusOr<Ranking> result(absl::in_place);
  Ranking& ranking = *result;
  if (!cache_.Find(problem, ranking)) {
    const absl::StatusOr<Problem> completed = Completed(problem, rules());
    if (!completed.ok()) {
      result = completed.status();
      return result;  // every return names `result`, so that it is built in place
    }
    merger_.Merge(*completed, ranking);
    cache_.Store(problem, ranking);
  }
  RemoveForbidden(limits, ranking);
  CutShort(limits, ranking);
  return result;
}

absl::StatusOr<Explanation> RankEngine::Explain(const Problem& stated, const Limits& limits) const {
  FP_ASSIGN_OR_RETURN(const Problem problem, Completed(stated, rules()));
  const std::span<const Solver> all = solvers();
  std::vector<SolverTrace> traces(all.size());
  Explanation explanation;
  merger_.Merge(problem, explanation.ranking, traces);
  if (!explanation.ranking.empty()) explanation.unlimited_pick = explanation.ranking.front();

  size_t listed = 0;
  for (const Solution& solution : explanation.ranking) {
    const auto index = static_cast<uint32_t>(solution.solver - all.data());
    SolverTrace& trace = traces[index];
    if (solution.source == Source::kModel) trace.drivers = model()->DriversOf(problem, index);
    trace.solver = solution.solver;
    trace.solution = solution;
    trace.held_behind = solution.held_behind;
    trace.removed_by = LimitsAgainst(solution, limits);
    if (trace.removed_by.empty() && listed < limits.max_solutions) trace.rank = ++listed;
    explanation.solvers.push_back(trace);
  }
  explanation.costs = CostsOfLimits(explanation.solvers);
  RemoveForbidden(limits, explanation.ranking);
  explanation.pick_confidence = PickConfidence(explanation.ranking);
  CutShort(limits, explanation.ranking);

  const std::vector<std::optional<Rejection>> rejections = rules().Judge(problem);
  for (size_t i = 0; i < all.size(); ++i) {
    if (traces[i].solution) continue;
    SolverTrace& trace = explanation.solvers.emplace_back();
    trace.solver = &all[i];
    trace.measurements = std::move(traces[i].measurements);
    // The rules admit it only if the merge had no workspace to give it.
    trace.rejection =
        rejections[i].value_or(Rejection{"workspace", "a record gives its workspace", all[i].defined_at, {}});
  }
  return explanation;
}

}  // namespace firstpick
