// Splits a list of problems among jobs that do not talk to each other: each computes the whole split, and takes its
// part.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"

namespace firstpick {

struct Shard {
  int64_t index = 1;  // from 1
  int64_t count = 1;
};

// "2/8"
absl::StatusOr<Shard> ParseShard(std::string_view text);

struct ShardWork {
  std::vector<Problem> problems;  // each once, in the list's order
  double share = 0;               // of the whole list's cost
  std::string split;              // a digest of every problem's shard; shards that agree on it cover the list
};

// Gives each problem, the dearest first, to the shard with the least so far. So no two shards differ by more than one
// problem's cost. Neither the order of the list nor its repeats matter. `cost` gives a positive, finite number.
absl::StatusOr<ShardWork> TakeShard(std::span<const Problem> problems, Shard shard,
                                    const std::function<absl::StatusOr<double>(const Problem&)>& cost);

}  // namespace firstpick
