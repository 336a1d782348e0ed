#include "workflows/workload/search_cost.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"

namespace firstpick::workload {
namespace {

constexpr double kMostRuns = 8;
constexpr double kMostMsPerSolver = 5000;

// Rough, from cold searches of a real libMIOpen 3.4.
constexpr double kCompileNaiveMs = 6000;
constexpr double kCompileDynamicMs = 500;
constexpr double kCompileForProblemMs = 2000;

}  // namespace

SearchHabits SearchHabits::Of(std::string_view find_mode, Version version, int patch) {
  const auto is = [&](std::string_view name, std::string_view number) {
    return ToUpper(find_mode) == name || find_mode == number;
  };
  SearchHabits habits{is("NORMAL", "1"), is("FAST", "2"), is("NORMAL", "1") || is("HYBRID", "3")};
  habits.skips_naive = std::pair(version, patch) >= std::pair(Version{3, 5}, 2);
  habits.stops_slow_solvers = version < Version{3, 5};
  return habits;
}

bool IsNaive(const Solver& solver) { return solver.name.starts_with("ConvDirectNaive"); }

double SearchEstimator::Add(const LoggedProblem& logged, const Ranking& solutions) {
  double timing_ms = 0;
  for (const Solution& solution : solutions) {
    const Solver& solver = *solution.solver;
    const auto timed =
        std::ranges::find_if(logged.timed, [&](const LoggedTime& t) { return solver.IsCalled(t.solver); });
    const bool passed_over = (solver.needs_compile && !habits_.tries_every_solver) ||
                             (IsNaive(solver) && habits_.skips_naive && solutions.size() > 1);
    if (passed_over && IsNaive(solver) && logged.timed.empty()) cost_.spared_naive_ms += kMostRuns * solution.time_ms;
    if (timed == logged.timed.end() && (passed_over || !logged.timed.empty())) continue;

    const double run_ms = timed != logged.timed.end() ? timed->time_ms : solution.time_ms;
    double runs = kMostRuns;
    if (habits_.stops_slow_solvers) runs = std::clamp(std::ceil(kMostMsPerSolver / run_ms), 1.0, runs);
    timing_ms += runs * run_ms;
    if (IsNaive(solver) && &solution != solutions.data()) cost_.needless_naive_ms += runs * run_ms;

    if (solver.needs_compile) {
      cost_.compiling_ms += kCompileForProblemMs;
    } else if (IsNaive(solver)) {
      // One file holds the kernels of every direction.
      cost_.compiling_ms += compiled_.emplace(nullptr, InputType(logged.problem)).second ? kCompileNaiveMs : 0;
    } else if (compiled_.emplace(&solver, InputType(logged.problem)).second) {
      cost_.compiling_ms += kCompileDynamicMs;
    }
  }
  cost_.timing_ms += timing_ms;
  return timing_ms;
}

}  // namespace firstpick::workload
