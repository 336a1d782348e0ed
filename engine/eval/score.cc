#include "engine/eval/score.h"

#include <algorithm>
#include <cmath>

#include "engine/base/median.h"
#include "engine/eval/recorded_solvers.h"
#include "engine/rank/confidence.h"

namespace firstpick {
namespace {

constexpr int64_t kWorkspaceSlack = 1024;
constexpr size_t kAgreementSample = 20'000;
constexpr double kLeastClaimOf90 = 0.85;
constexpr double kMostClaimOf90 = 0.95;

std::optional<double> Share(int64_t part, int64_t whole) {
  return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
}

std::optional<double> GeometricMean(double log_sum, int64_t count) {
  return count > 0 ? std::optional(std::exp(log_sum / static_cast<double>(count))) : std::nullopt;
}

bool IsRightWorkspace(int64_t bytes, const FindDb::Entry& entry) {
  return bytes >= entry.workspace_bytes && bytes - entry.workspace_bytes <= kWorkspaceSlack;
}

class Scorer {
 public:
  Scorer(const RankEngine& ranker, const FindDb& measurements)
      : solvers_(ranker.solvers()),
        recorded_(solvers_, measurements),
        partial_(measurements.provenance().records == Completeness::kPartial) {}

  void Add(const Problem& problem, std::span<const FindDb::Entry> recorded, const Ranking& ranking) {
    std::vector<FindDb::Entry> entries;
    std::ranges::copy_if(recorded, std::back_inserter(entries), HasTime);
    if (entries.empty()) return;
    ++score.records;
    score.entries += std::ssize(entries);

    const auto [best, worst] = std::ranges::minmax(entries, {}, &FindDb::Entry::time_ms);
    std::optional<bool> first_is_listed;
    std::optional<double> pick_ms;
    double best_admitted_ms = worst.time_ms;
    for (const Solution& solution : ranking) {
      const uint32_t solver = IndexOf(solution);
      const FindDb::Entry* const entry = recorded_.EntryOf(solver, entries);
      if (!first_is_listed && recorded_.OccursLike(solver, problem)) first_is_listed = entry != nullptr;
      if (entry == nullptr) continue;
      if (!pick_ms) pick_ms = entry->time_ms;
      best_admitted_ms = std::min(best_admitted_ms, entry->time_ms);
      AddEntry(*entry, solution);
    }
    score.partial_records += partial_ ? 1 : 0;
    score.unlisted += partial_ || first_is_listed.value_or(false) ? 0 : 1;
    if (!partial_ && recorded.size() >= kEntriesOfFullRecord) {
      ++score.full_records;
      score.unlisted_in_full += first_is_listed.value_or(false) ? 0 : 1;
    }
    const Ranking shortlist = Shortlist(ranking);
    score.shortlisted += std::ssize(shortlist);
    if (entries.size() < 2) return;

    // A record whose solvers are all rejected counts as the worst pick.
    const double ratio = pick_ms.value_or(worst.time_ms) / best.time_ms;
    ++score.contested;
    score.log_regret += std::log(ratio);
    score.least_log_regret += std::log(best_admitted_ms / best.time_ms);
    score.best_picks += ratio <= 1 ? 1 : 0;
    score.over_twice += ratio > 2 ? 1 : 0;

    // A shortlist that the record has no time for falls back on the pick.
    score.shortlist_log_regret += std::log(FastestOf(shortlist, entries).value_or(ratio * best.time_ms) / best.time_ms);
    if (!first_is_listed.value_or(false)) return;
    // The file can bear out a claim only against the solvers that it has.
    Ranking tried;
    std::ranges::copy_if(ranking, std::back_inserter(tried), [&](const Solution& solution) {
      return partial_ ? recorded_.EntryOf(IndexOf(solution), entries) != nullptr
                      : recorded_.OccursLike(IndexOf(solution), problem);
    });
    ++score.claims;
    const double claim = PickConfidence(tried);
    score.claimed_confidence += claim;
    score.near_best += ratio <= kNearBest ? 1 : 0;
    if (claim < kLeastClaimOf90 || claim > kMostClaimOf90) return;
    ++score.claims_of_90;
    score.near_best_at_90 += ratio <= kNearBest ? 1 : 0;
  }

  Score score;

 private:
  uint32_t IndexOf(const Solution& solution) const { return static_cast<uint32_t>(solution.solver - solvers_.data()); }

  std::optional<double> FastestOf(const Ranking& solutions, std::span<const FindDb::Entry> entries) const {
    std::optional<double> fastest_ms;
    for (const Solution& solution : solutions) {
      const FindDb::Entry* const entry = recorded_.EntryOf(IndexOf(solution), entries);
      if (entry != nullptr) fastest_ms = std::min(fastest_ms.value_or(entry->time_ms), entry->time_ms);
    }
    return fastest_ms;
  }

  void AddEntry(const FindDb::Entry& entry, const Solution& solution) {
    ++score.admitted;
    score.right_workspace += IsRightWorkspace(solution.workspace_bytes, entry) ? 1 : 0;
    score.covered += solution.time_low_ms <= entry.time_ms && entry.time_ms <= solution.time_high_ms ? 1 : 0;
    score.time_errors.push_back(static_cast<float>(std::abs(solution.time_ms / entry.time_ms - 1)));
    score.times.push_back({static_cast<float>(entry.time_ms), static_cast<float>(solution.time_ms)});
  }

  std::span<const Solver> solvers_;
  RecordedSolvers recorded_;
  bool partial_;
};

}  // namespace

void Score::Add(const Score& other) {
  for (const auto count :
       {&Score::records, &Score::unlisted, &Score::contested, &Score::best_picks, &Score::over_twice, &Score::entries,
        &Score::admitted, &Score::right_workspace, &Score::covered, &Score::full_records, &Score::unlisted_in_full,
        &Score::claims, &Score::near_best, &Score::shortlisted, &Score::partial_records, &Score::claims_of_90,
        &Score::near_best_at_90}) {
    this->*count += other.*count;
  }
  for (const auto sum :
       {&Score::log_regret, &Score::least_log_regret, &Score::claimed_confidence, &Score::shortlist_log_regret}) {
    this->*sum += other.*sum;
  }
  times.insert(times.end(), other.times.begin(), other.times.end());
  time_errors.insert(time_errors.end(), other.time_errors.begin(), other.time_errors.end());
}

std::optional<double> Score::Regret() const { return GeometricMean(log_regret, contested); }
std::optional<double> Score::LeastRegret() const { return GeometricMean(least_log_regret, contested); }
std::optional<double> Score::Top1() const { return Share(best_picks, contested); }
std::optional<double> Score::OverTwice() const { return Share(over_twice, contested); }
std::optional<double> Score::Unlisted() const { return Share(unlisted, records - partial_records); }
std::optional<double> Score::UnlistedInFull() const { return Share(unlisted_in_full, full_records); }
std::optional<double> Score::Recall() const { return Share(admitted, entries); }
std::optional<double> Score::Workspace() const { return Share(right_workspace, admitted); }
std::optional<double> Score::Coverage() const { return Share(covered, admitted); }
std::optional<double> Score::NearBest() const { return Share(near_best, claims); }
std::optional<double> Score::NearBestAt90() const { return Share(near_best_at_90, claims_of_90); }
std::optional<double> Score::ShortlistSize() const { return Share(shortlisted, records); }
std::optional<double> Score::ShortlistRegret() const { return GeometricMean(shortlist_log_regret, contested); }

std::optional<double> Score::MeanConfidence() const {
  return claims > 0 ? std::optional(claimed_confidence / static_cast<double>(claims)) : std::nullopt;
}

std::optional<double> Score::TimeError() const {
  return time_errors.empty() ? std::nullopt : std::optional<double>(Median(time_errors));
}

Score ScoreRanker(const RankEngine& ranker, const FindDb& measurements, const std::optional<Holdout>& holdout) {
  return ScoreProblems(ranker, measurements,
                       [&](const Problem& problem) { return !holdout || holdout->Contains(problem); });
}

Score ScoreProblems(const RankEngine& ranker, const FindDb& measurements, const ProblemFilter& wanted) {
  Scorer scorer(ranker, measurements);
  for (size_t i = 0; i < measurements.size(); ++i) {
    const Problem problem = measurements[i].problem();
    if (wanted(problem)) scorer.Add(problem, measurements[i].entries, ranker.Rank(problem).value());
  }
  return std::move(scorer.score);
}

int64_t CountAgreement(const Rules& rules, const FindDb& measurements) {
  const std::vector<std::optional<uint32_t>> solver_of_name = SolversOfNames(rules.solvers(), measurements);
  int64_t agreeing = 0;
  for (size_t i = 0; i < measurements.size(); i += 1 + measurements.size() / kAgreementSample) {
    Candidates admitted;
    rules.Admit(measurements[i].problem(), admitted);
    for (const FindDb::Entry& entry : measurements[i].entries) {
      const auto* const found = std::ranges::find(admitted, solver_of_name[entry.name], &Candidate::solver);
      agreeing += found != admitted.end() && IsRightWorkspace(found->workspace_bytes, entry) ? 1 : 0;
    }
  }
  return agreeing;
}

}  // namespace firstpick
