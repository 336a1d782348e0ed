#include "workflows/learning/replay.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"
#include "engine/eval/recorded_solvers.h"
#include "engine/rank/selection.h"
#include "engine/select/schedule.h"

namespace firstpick::workflows {
namespace {

struct ReplayedProblem {
  double last_ms = 0;
  double total_ms = 0;
  std::vector<size_t> timed;
};

ReplayedProblem ReplayCalls(const Ranking& ranking, const std::vector<double>& times_ms) {
  select::Store store({});
  select::Selector selector({}, select::InOrderAndAllTimed(CandidatesOf({ranking.data(), ranking.size()})), store);
  ReplayedProblem run;
  std::vector<select::DueTrial> schedule = select::Schedule(selector);
  for (int64_t call = 1; call <= kCallsReplayed; ++call) {
    if (!schedule.empty() && schedule.front().calls <= call) {
      const size_t rival = schedule.front().candidate;
      const bool is_first = selector.standings()[rival].samples == 0;  // and so follows a run that loads the kernels
      if (is_first) run.timed.push_back(rival);
      run.total_ms += times_ms[rival] * (is_first ? 2 : 1);
      selector.Timed(rival, times_ms[rival]);
      schedule = select::Schedule(selector);
    }
    run.total_ms += run.last_ms = times_ms[*selector.Pick()];
  }
  return run;
}

void AddRatio(double ratio, Score& score) {
  ++score.contested;
  score.log_regret += std::log(ratio);
  score.shortlist_log_regret += std::log(ratio);
  score.best_picks += ratio <= 1 ? 1 : 0;
  score.over_twice += ratio > 2 ? 1 : 0;
}

}  // namespace

absl::StatusOr<Replayed> Replay(Learner& learner, const FindDb& records, std::span<const size_t> indices) {
  const std::span<const Solver> solvers = learner.engine().solvers();
  const RecordedSolvers recorded(solvers, records);
  const auto index_of = [&](const Solution& s) { return static_cast<uint32_t>(s.solver - solvers.data()); };
  Replayed scores;
  for (const size_t index : indices) {
    const Problem problem = records[index].problem();
    std::vector<FindDb::Entry> entries;
    std::ranges::copy_if(records[index].entries, std::back_inserter(entries), HasTime);
    if (entries.size() < 2) continue;
    const auto [best, worst] = std::ranges::minmax(entries, {}, &FindDb::Entry::time_ms);
    FP_ASSIGN_OR_RETURN(Ranking ranking, learner.engine().Rank(problem));
    const auto was_never_tried = [&](const Solution& s) { return !recorded.OccursLike(index_of(s), problem); };
    ranking.erase(std::remove_if(ranking.begin(), ranking.end(), was_never_tried), ranking.end());

    // A record keeps the fastest solvers, so one that it lacks takes its estimate, and no less than the slowest.
    std::vector<double> times_ms;
    for (const Solution& solution : ranking) {
      const FindDb::Entry* const entry = recorded.EntryOf(index_of(solution), entries);
      times_ms.push_back(entry != nullptr ? entry->time_ms : std::max(solution.time_ms, worst.time_ms));
    }
    const ReplayedProblem run = ranking.empty() ? ReplayedProblem{worst.time_ms, worst.time_ms * kCallsReplayed, {}}
                                                : ReplayCalls(ranking, times_ms);
    std::vector<Learner::Timing> timings;
    for (const size_t i : run.timed) {
      if (recorded.EntryOf(index_of(ranking[i]), entries) != nullptr)
        timings.push_back({ranking[i].solver, times_ms[i]});
    }
    learner.Learn(problem, timings);
    for (Score* const score : {&scores.settled, &scores.whole_run}) {
      ++score->records;
      ++score->partial_records;
      score->shortlisted += std::ssize(run.timed);
    }
    AddRatio(run.last_ms / best.time_ms, scores.settled);
    AddRatio(run.total_ms / kCallsReplayed / best.time_ms, scores.whole_run);
  }
  return scores;
}

}  // namespace firstpick::workflows
