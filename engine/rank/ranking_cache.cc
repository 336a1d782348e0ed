#include "engine/rank/ranking_cache.h"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <thread>

namespace firstpick {
namespace {

constexpr size_t kMostShards = 64;
// Small shards would fill unevenly, and evict while others have room.
constexpr size_t kLeastShardCapacity = 64;
// Each makes a store dearer, so many cores share.
constexpr size_t kMostLocks = 16;

}  // namespace

void RankingCache::Shard::lock() {
  for (Lock& each : locks) each.mutex.lock();
}

void RankingCache::Shard::unlock() {
  for (Lock& each : locks) each.mutex.unlock();
}

// Any of them keeps writers out, so it does no harm if the thread moves to another core.
std::mutex& RankingCache::Shard::ReadersMutex() {
  return locks[static_cast<size_t>(sched_getcpu()) & (locks.size() - 1)].mutex;
}

RankingCache::RankingCache(size_t capacity)
    : shards_(std::bit_floor(std::clamp<size_t>(capacity / kLeastShardCapacity, 1, kMostShards))),
      shard_capacity_(capacity / shards_.size()) {
  const size_t locks = std::bit_ceil(std::min<size_t>(std::thread::hardware_concurrency(), kMostLocks));
  for (Shard& shard : shards_) shard.locks = std::vector<Lock>(locks);
}

bool RankingCache::Find(const Problem& problem, Ranking& ranking) const {
  if (shard_capacity_ == 0) return false;
  const uint64_t hash = Hash(problem);
  Shard& shard = ShardOf(hash);
  const std::scoped_lock lock(shard.ReadersMutex());
  const auto found = shard.entries.find(hash);
  if (found == shard.entries.end() || found->second->problem != problem) return false;
  ranking = found->second->ranking;
  return true;
}

void RankingCache::Store(const Problem& problem, const Ranking& ranking) {
  if (shard_capacity_ == 0) return;
  const uint64_t hash = Hash(problem);
  Shard& shard = ShardOf(hash);
  const std::scoped_lock lock(shard);
  std::unique_ptr<Entry>& entry = shard.entries[hash];
  if (entry == nullptr) {
    shard.oldest_first.push_back(hash);
    if (shard.oldest_first.size() <= shard_capacity_) {
      entry = std::make_unique<Entry>();
    } else {
      // Erasing moves no other element, so `entry` stays valid.
      entry = std::move(shard.entries.extract(shard.oldest_first.front()).mapped());
      shard.oldest_first.pop_front();
    }
  }
  entry->problem = problem;
  entry->ranking = ranking;
}

size_t RankingCache::size() const {
  size_t count = 0;
  for (Shard& shard : shards_) {
    const std::scoped_lock lock(shard.ReadersMutex());
    count += shard.entries.size();
  }
  return count;
}

}  // namespace firstpick
