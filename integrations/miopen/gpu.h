// One kind of device in a program's process: its memory, and its ranker, which learns from each timing.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "engine/dispatch/memory.h"
#include "engine/dispatch/offer.h"
#include "firstpick/configs.h"
#include "firstpick/learner.h"

namespace firstpick::exec {

using dispatch::Memory;
using dispatch::Offer;
using dispatch::Offers;

// How the program has used one problem.
struct Usage {
  std::atomic<int64_t> calls = 0;
  std::atomic<int64_t> immediate_calls = 0;
  std::atomic<int64_t> finds = 0;
  std::atomic<bool> search_avoided = false;
  std::atomic<int64_t> next_tally = 0;  // in calls

  // These are under the session's mutex.
  std::array<int64_t, 3> logged = {};  // of the first three
  bool counted_as_avoided = false;
  bool is_reported = false;
  bool is_logged = false;
};

// Safe to call from many threads, once Open has succeeded.
class Gpu {
 public:
  using Times = std::map<std::string, double>;  // milliseconds, by solver

  Gpu(Device device, Options options, Memory::Options memory)
      : device_(std::move(device)), options_(std::move(options)), memory_(std::move(memory)) {}

  const Device& device() const { return device_; }
  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }

  // The functions below need a ranker, which a program whose problems all have answers in the Store never does.
  absl::Status Open();
  bool is_open() const { return learner_.has_value(); }
  const Ranker& ranker() const { return learner_->ranker(); }
  Ranking Rank(const Problem& problem, const Limits& limits);
  void Learn(const Problem& problem, const Times& times);
  // By the solver's id, for those that no perf-db has tuned.
  std::map<int64_t, std::string> PredictConfigs(const Problem& problem, const Ranking& ranking);
  // Earlier releases kept times and failures in measured/, which is read and left as it is.
  void ApplyEarlierResults(const Problem& problem, Offers& offers) const;

  std::map<std::string, Usage> usage;  // by key, under the session's mutex

 private:
  void ReadEarlierResults();
  Times EarlierTimes(const Problem& problem) const;
  void LearnKeptTimes();

  const Device device_;
  const Options options_;
  Memory memory_;

  std::mutex mutex_;
  std::optional<Learner> learner_;
  std::optional<absl::StatusOr<ConfigPicker>> without_databases_, picker_;
  std::optional<FindDb> earlier_times_;
  std::set<std::string> earlier_failures_;  // "SOLVER KEY"
};

}  // namespace firstpick::exec
