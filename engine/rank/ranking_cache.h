// A bounded cache of rankings for many threads. When it is full, the oldest entry goes.
//
// No thread ever waits for it: a shard that is busy counts as a miss. A forked child therefore works, although the
// thread that held a lock is gone.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <shared_mutex>
#include <unordered_map>
#include <vector>

#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

class RankingCache {
 public:
  // With a capacity of 0 it keeps nothing.
  explicit RankingCache(size_t capacity);
  ~RankingCache();

  bool Find(const Problem& problem, Ranking& ranking) const;
  // The cache stays sound if an allocation throws.
  void Store(const Problem& problem, const Ranking& ranking);
  size_t size() const;

 private:
  struct alignas(64) Shard {
    std::shared_mutex mutex;
    // By the problem's hash. Abseil's table is left broken if it cannot grow.
    std::unordered_map<uint64_t, std::pair<Problem, Ranking>> entries;
    std::deque<uint64_t> oldest_first;
  };

  Shard& ShardOf(uint64_t hash) const { return *shards_[hash >> 32 & (shards_.size() - 1)]; }

  std::vector<std::unique_ptr<Shard>> shards_;
  size_t shard_capacity_ = 0;
};

}  // namespace firstpick
