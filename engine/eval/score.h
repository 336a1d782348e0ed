// How well a ranker agrees with a find-db. docs/tuning-reference.md defines the figures.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/db/find_db.h"
#include "engine/eval/holdout.h"
#include "engine/rank/rank_engine.h"

namespace firstpick {

struct TimePair {
  float measured_ms = 0;
  float predicted_ms = 0;
};

// Counts, so that the scores of several files add up. A figure is nothing when there is nothing to take it over.
struct Score {
  void Add(const Score& other);

  std::optional<double> Regret() const;
  std::optional<double> Top1() const;
  std::optional<double> OverTwice() const;
  std::optional<double> Unlisted() const;
  std::optional<double> UnlistedInFull() const;  // among full records
  std::optional<double> Recall() const;
  std::optional<double> Workspace() const;
  std::optional<double> TimeError() const;
  std::optional<double> Coverage() const;
  // The regret of a perfect ranker under the same rules, which may reject a record's fastest solver.
  std::optional<double> LeastRegret() const;
  // What PickConfidence claimed on average, and how often it came true; where a contested record has the first pick.
  std::optional<double> MeanConfidence() const;
  std::optional<double> NearBest() const;
  // How often it came true where it claimed about 90%.
  std::optional<double> NearBestAt90() const;
  // The mean length of the shortlist, and the regret of the best of it.
  std::optional<double> ShortlistSize() const;
  std::optional<double> ShortlistRegret() const;

  int64_t records = 0;
  int64_t unlisted = 0;
  int64_t contested = 0;  // records with two or more entries
  int64_t best_picks = 0;
  int64_t over_twice = 0;
  double log_regret = 0;
  double least_log_regret = 0;
  int64_t entries = 0;
  int64_t admitted = 0;
  int64_t right_workspace = 0;
  int64_t covered = 0;
  std::vector<float> time_errors;
  std::vector<TimePair> times = {};
  int64_t full_records = 0;
  int64_t unlisted_in_full = 0;
  int64_t claims = 0;
  int64_t near_best = 0;
  double claimed_confidence = 0;
  int64_t shortlisted = 0;
  double shortlist_log_regret = 0;
  int64_t partial_records = 0;  // from a shortlist: they say nothing of an unlisted pick
  int64_t claims_of_90 = 0;
  int64_t near_best_at_90 = 0;
};

// `ranker` should have no databases. With a holdout, only its layers are scored.
Score ScoreRanker(const RankEngine& ranker, const FindDb& measurements, const std::optional<Holdout>& holdout = {});

using ProblemFilter = std::function<bool(const Problem&)>;
Score ScoreProblems(const RankEngine& ranker, const FindDb& measurements, const ProblemFilter& wanted);

// How many entries, of a sample, the rules admit with the recorded workspace. It tells which version wrote a file.
int64_t CountAgreement(const Rules& rules, const FindDb& measurements);

}  // namespace firstpick
