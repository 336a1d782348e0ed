// Ranks and explains problems for one catalogue on one device.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "engine/rank/explanation.h"
#include "engine/rank/limits.h"
#include "engine/rank/merge.h"
#include "engine/rank/ranking_cache.h"

namespace firstpick {

// Safe to call from many threads, and in a child that one of them forks. What it returns points into it.
class RankEngine {
 public:
  RankEngine(Layers layers, size_t cache_entries);

  // Best first; empty when nothing applies. Fails only for a problem that is not valid.
  absl::StatusOr<Ranking> Rank(const Problem& problem, const Limits& limits = {}) const;
  absl::StatusOr<Explanation> Explain(const Problem& stated, const Limits& limits = {}) const;

  const Device& device() const { return merger_.layers().device; }
  std::span<const Database> databases() const { return merger_.layers().databases; }
  const Rules& rules() const { return *merger_.layers().rules; }
  const TimeModel* model() const { return merger_.layers().model.get(); }  // may be null
  std::span<const Solver> solvers() const { return rules().solvers(); }

 private:
  Merger merger_;
  // It holds lists before any limit, so the problem alone is the key.
  mutable RankingCache cache_;
};

}  // namespace firstpick
