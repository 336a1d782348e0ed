// What MIOpen's search for the fastest solver costs. docs/reports.md gives the method.
#pragma once

#include <set>
#include <string_view>
#include <utility>

#include "engine/miopen/log.h"
#include "engine/problem/solution.h"

namespace firstpick::workload {

// How the logged MIOpen searches.
struct SearchHabits {
  // `find_mode` is a name or number of MIOPEN_FIND_MODE, or empty.
  static SearchHabits Of(std::string_view find_mode, Version version, int patch);

  bool ignores_records = false;
  bool guesses = false;             // in place of a search
  bool tries_every_solver = false;  // or else only the dynamic ones
  bool skips_naive = false;         // where another solver applies
  bool stops_slow_solvers = true;   // after five seconds
};

struct SearchCost {
  double total_ms() const { return timing_ms + compiling_ms; }

  double timing_ms = 0;
  double compiling_ms = 0;
  double needless_naive_ms = 0;  // of the timing: on the naive solver where another is faster
  double spared_naive_ms = 0;    // what a MIOpen that does not skip the naive solver would spend on it
};

bool IsNaive(const Solver& solver);

// Sums the searches of one run that starts with no kernel compiled.
class SearchEstimator {
 public:
  explicit SearchEstimator(const SearchHabits& habits) : habits_(habits) {}

  // Gives the time spent timing this problem's solvers. Where the log has a solver's time, that counts.
  double Add(const LoggedProblem& logged, const Ranking& solutions);
  const SearchCost& cost() const { return cost_; }

 private:
  SearchHabits habits_;
  SearchCost cost_;
  std::set<std::pair<const Solver*, DataType>> compiled_;
};

}  // namespace firstpick::workload
