#include "engine/rank/ranking_cache.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <tuple>

namespace firstpick {
namespace {

constexpr size_t kMostShards = 64;
// Small shards would fill unevenly, and evict while others have room.
constexpr size_t kLeastShardCapacity = 64;

}  // namespace

RankingCache::RankingCache(size_t capacity)
    : shards_(std::bit_floor(std::clamp<size_t>(capacity / kLeastShardCapacity, 1, kMostShards))),
      shard_capacity_(capacity / shards_.size()) {
  for (std::unique_ptr<Shard>& shard : shards_) shard = std::make_unique<Shard>();
}

RankingCache::~RankingCache() {
  for (std::unique_ptr<Shard>& shard : shards_) {
    // It is still locked only if a fork cut a writer short, and freeing half-written entries could crash.
    if (!std::shared_lock(shard->mutex, std::try_to_lock)) std::ignore = shard.release();
  }
}

bool RankingCache::Find(const Problem& problem, Ranking& ranking) const {
  if (shard_capacity_ == 0) return false;
  const uint64_t hash = Hash(problem);
  Shard& shard = ShardOf(hash);
  const std::shared_lock lock(shard.mutex, std::try_to_lock);
  if (!lock) return false;
  const auto found = shard.entries.find(hash);
  if (found == shard.entries.end() || found->second.first != problem) return false;
  ranking = found->second.second;
  return true;
}

void RankingCache::Store(const Problem& problem, const Ranking& ranking) {
  if (shard_capacity_ == 0) return;
  const uint64_t hash = Hash(problem);
  Shard& shard = ShardOf(hash);
  const std::unique_lock lock(shard.mutex, std::try_to_lock);
  if (!lock || shard.entries.contains(hash)) return;
  if (shard.oldest_first.size() == shard_capacity_) {
    shard.entries.erase(shard.oldest_first.front());
    shard.oldest_first.pop_front();
  }
  // In this order, since a hash without an entry does no harm.
  shard.oldest_first.push_back(hash);
  shard.entries.try_emplace(hash, problem, ranking);
}

size_t RankingCache::size() const {
  size_t count = 0;
  for (const std::unique_ptr<Shard>& shard : shards_) {
    if (const std::shared_lock lock{shard->mutex, std::try_to_lock}) count += shard->entries.size();
  }
  return count;
}

}  // namespace firstpick
