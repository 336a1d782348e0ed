// A bounded cache of rankings for many threads. When it is full, the oldest entry goes.
//
// Taking even a free lock writes to it, so readers that shared one would pass its cache line from core to core. Each
// shard therefore has several: a reader takes that of its core, and a writer takes them all.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

class RankingCache {
 public:
  // With a capacity of 0 it keeps nothing.
  explicit RankingCache(size_t capacity);

  bool Find(const Problem& problem, Ranking& ranking) const;
  void Store(const Problem& problem, const Ranking& ranking);
  size_t size() const;

 private:
  struct Entry {
    Problem problem;
    Ranking ranking;
  };
  struct alignas(64) Lock {
    std::mutex mutex;
  };
  struct alignas(64) Shard {
    // The writer's.
    void lock();
    void unlock();
    std::mutex& ReadersMutex();

    std::vector<Lock> locks;
    absl::flat_hash_map<uint64_t, std::unique_ptr<Entry>> entries;  // by the problem's hash
    std::deque<uint64_t> oldest_first;
  };

  Shard& ShardOf(uint64_t hash) const { return shards_[hash >> 32 & (shards_.size() - 1)]; }

  mutable std::vector<Shard> shards_;
  size_t shard_capacity_ = 0;
};

}  // namespace firstpick
