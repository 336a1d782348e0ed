// One kind of device in a program's process: its ranker, which learns from each timing, and its memory.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "firstpick/learner.h"
#include "integrations/miopen/memory.h"
#include "integrations/miopen/predicted_configs.h"

namespace firstpick::exec {

// How the program has used one problem.
struct Usage {
  std::atomic<int64_t> calls = 0;
  std::atomic<int64_t> immediate_calls = 0;
  std::atomic<int64_t> finds = 0;
  std::atomic<bool> search_avoided = false;
};

// Safe to call from many threads.
class Gpu {
 public:
  // It keeps the cost of learning a timing under a millisecond.
  static constexpr size_t kMostLearnedPerAlgorithm = 1000;

  // It first learns the latest of the times that earlier processes have kept.
  Gpu(Learner learner, Memory::Options options, Options for_configs);

  Ranking Rank(const Problem& problem, const Limits& limits);
  PredictedConfigs ConfigsFor(const Problem& problem, const Ranking& ranking) {
    return configs_.For(learner_.ranker(), problem, ranking);
  }

  const Device& device() const { return learner_.engine().device(); }
  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }

  std::map<std::string, Usage> usage;  // by key, under the session's mutex

 private:
  Memory::Options WithLearning(Memory::Options options);

  std::mutex mutex_;
  Learner learner_;
  Memory memory_;
  ConfigSource configs_;
};

}  // namespace firstpick::exec
