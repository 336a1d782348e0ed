#include "engine/run/shard.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>
#include <unordered_set>

#include "engine/base/md5.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

constexpr size_t kDigestLength = 12;

struct Task {
  const Problem* problem = nullptr;
  std::string key;
  double cost = 0;
  int64_t shard = 0;
};

// To eight bits. Processors differ in the last bits of an estimate, and that should not move a problem.
double Coarse(double cost) {
  int exponent = 0;
  const double fraction = std::frexp(cost, &exponent);
  return std::ldexp(std::round(fraction * 256), exponent - 8);
}

// Returns the digest.
std::string Assign(std::span<Task> tasks, int64_t shards) {
  std::vector<Task*> dearest_first;
  dearest_first.reserve(tasks.size());
  for (Task& task : tasks) dearest_first.push_back(&task);
  std::ranges::sort(dearest_first, std::greater(), [](const Task* task) { return std::tie(task->cost, task->key); });

  using Load = std::pair<double, int64_t>;  // and its shard
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (int64_t shard = 1; shard <= std::min(shards, std::ssize(tasks)); ++shard) lightest.emplace(0, shard);
  std::string assignment = std::to_string(shards);
  for (Task* const task : dearest_first) {
    const auto [load, shard] = lightest.top();
    lightest.pop();
    lightest.emplace(load + task->cost, shard);
    task->shard = shard;
    absl::StrAppendFormat(&assignment, "\n%s %d", task->key, shard);
  }
  return Md5Hex(assignment).substr(0, kDigestLength);
}

}  // namespace

absl::StatusOr<Shard> ParseShard(std::string_view text) {
  const auto shard = ParseIndexOfCount<int64_t>(text);
  if (!shard) return BadInput("%s is not I/N with I from 1 to N, as in 1/8", Quoted(text));
  return Shard{shard->first, shard->second};
}

absl::StatusOr<ShardWork> TakeShard(std::span<const Problem> problems, Shard shard,
                                    const std::function<absl::StatusOr<double>(const Problem&)>& cost) {
  if (shard.index < 1 || shard.index > shard.count)
    return BadInput("there is no shard %d/%d", shard.index, shard.count);
  std::vector<Task> tasks;
  std::unordered_set<std::string> seen;
  double total = 0;
  for (const Problem& problem : problems) {
    std::string key = FormatKey(problem);
    if (!seen.insert(key).second) continue;
    FP_ASSIGN_OR_RETURN(const double expected, cost(problem));
    tasks.push_back(Task{&problem, std::move(key), Coarse(expected)});
    total += tasks.back().cost;
  }
  ShardWork work;
  work.split = Assign(tasks, shard.count);
  for (const Task& task : tasks) {
    if (task.shard != shard.index) continue;
    work.problems.push_back(*task.problem);
    work.share += task.cost / total;
  }
  return work;
}

}  // namespace firstpick
