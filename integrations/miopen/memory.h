// What the picker has learned on one device and library: times, searches and failures. All outlive the process.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "engine/db/find_db.h"
#include "engine/device/device.h"
#include "engine/problem/solution.h"

namespace firstpick::exec {

// Safe to call from many threads.
class Memory {
 public:
  enum class Standing : uint8_t {
    kTrusted,
    kSuspect,     // in this process it has failed on another problem, and worked on none
    kFailedHere,  // on this problem, in any process of the last day
  };

  // Every start reads the list of searches, so a longer one is cut to its latest lines.
  static constexpr size_t kMostSearches = 40'000;

  struct Options {
    std::string folder;   // if empty, nothing outlives the process
    std::string version;  // "3_4_0"
    std::function<void(const std::string&)> warn;
    // Held while files are locked. Whoever forks takes it first, so that no child inherits a lock.
    std::mutex* files = nullptr;
    std::function<void(const Problem&, const Ranking& timed)> learn = [](const Problem&, const Ranking&) {};
  };

  Memory(const Device& device, Options options);

  std::optional<double> Measured(const Problem& problem, const Solver& solver) const;
  void KeepMeasurements(const Problem& problem, const Ranking& timed);

  // Whether any process has settled the problem in a search of that width, with or without timing anything.
  bool WasSearched(const Problem& problem, bool wide) const;
  void KeepSearch(const Problem& problem, bool wide);

  // A remembered failure that is met again makes its solver suspect, as it did at the time.
  Standing StandingOf(const Problem& problem, const Solver& solver);
  bool HasFailures() const;
  void KeepFailure(const Problem& problem, const Solver& solver);
  void KeepSuccess(const Solver& solver);

  int64_t solvers_timed() const;
  const std::optional<FindDb>& earlier() const { return earlier_; }

 private:
  void LoadFailures();
  void LoadSearches();
  void Append(const std::string& list, const std::string& line) const;

  Options options_;
  std::string device_;
  std::string database_;
  std::string failure_list_;
  std::string search_list_;
  std::optional<FindDb> earlier_;

  mutable std::mutex mutex_;
  std::map<std::string, double> times_ms_;  // by "SOLVER KEY"
  std::set<std::string> failures_;          // the same
  std::set<std::string> searches_;          // "narrow KEY" or "wide KEY"
  std::set<const Solver*> failed_;
  std::set<const Solver*> worked_;
};

}  // namespace firstpick::exec
