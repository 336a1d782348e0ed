// What a workload costs, and why: each problem's pick, whether MIOpen has a record of it, and what warnings mean.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/miopen/log.h"
#include "firstpick/firstpick.h"
#include "workflows/workload/changes.h"
#include "workflows/workload/search_cost.h"

namespace firstpick::workload {

// What MIOpen finds when it looks the problem up. It never looks a GEMM up, nor what another library runs.
enum class Record : uint8_t { kUser, kSystem, kPredicted, kMissing, kNotNeeded };
inline constexpr std::array<std::string_view, 5> kRecordNames = {"user-db", "system-db", "predicted", "missing",
                                                                 "not-needed"};

// The solver that MIOpen's search chose, beside firstpick's pick.
struct Choice {
  const Solver* solver = nullptr;
  Solution pick;                  // as it was without the log's times
  double time_ms = 0;             // as MIOpen measured it
  std::optional<double> pick_ms;  // MIOpen's time for the pick, if it timed that too
  // The chosen solver's time over the pick's: measured if both were, and else the more cautious of two estimates.
  double slowdown = 1;
};

// Which of the device's limits gives the longest time.
enum class Bound : uint8_t { kArithmetic, kMemory, kLaunch };
inline constexpr std::array<std::string_view, 3> kBoundNames = {"arithmetic", "memory", "launch"};

struct ProblemDiagnosis {
  // A problem that was only ever asked about counts as run once.
  double weight() const { return static_cast<double>(std::max<int64_t>(logged->calls, 1)); }
  // Of one call: as the log has it, or else with the pick. 0 if there is neither.
  double time_ms() const {
    if (logged->tuned) return logged->tuned->time_ms;
    return choice ? choice->time_ms : solutions.empty() ? 0 : solutions.front().time_ms;
  }
  bool IsTimedInLog() const { return logged->tuned || choice; }
  double total_ms() const { return weight() * time_ms(); }
  double roofline_share() const { return time_ms() > 0 ? roofline_ms / time_ms() : 0; }

  const LoggedProblem* logged = nullptr;
  std::vector<Solution> solutions = {};  // within the caller's limits, and with the times that the log has
  Record record = Record::kMissing;
  bool searches = false;                  // MIOpen times solvers at its first call
  bool naive_only = false;                // whatever the limits
  bool confident = false;                 // see IsConfident
  std::vector<Change> changes = {};       // those with a large gain for its whole layer, the best first
  std::optional<Change> experiment = {};  // tiles, where they may be a large gain and the estimates cannot tell
  double search_ms = 0;                   // spent timing solvers
  std::optional<Choice> choice = {};
  double times_roofline = 0;
  double roofline_ms = 0;
  Bound bound = Bound::kArithmetic;
};

enum class Verdict : uint8_t {
  kCostsWinner,
  kCostsTime,  // the solver is not the best, but it beats all that fit
  kUnknown,    // no problem of the log matches it
  kHarmless,
};
inline constexpr std::array<std::string_view, 4> kVerdictNames = {"costs-winner", "costs-time", "unknown", "harmless"};

// A warning, as it bears on one problem.
struct WarningDiagnosis {
  const WorkspaceWarning* warning = nullptr;
  Verdict verdict = Verdict::kUnknown;
  const LoggedProblem* logged = nullptr;
  std::optional<Solution> skipped = {};
  std::optional<Solution> best_fitting = {};  // in the workspace provided
  double lost_ms = 0;                         // over all calls
};

// The workload's time with a change: a layout or a type for every problem, and any other for the layers that gain.
struct WholeChange {
  std::string name;
  double total_ms = 0;
};

// It points into the log and the ranker.
struct Diagnosis {
  double Share(const ProblemDiagnosis& problem) const { return total_ms > 0 ? problem.total_ms() / total_ms : 0; }

  std::vector<ProblemDiagnosis> problems;  // the most time first
  std::vector<WarningDiagnosis> warnings;  // by verdict, then the most time lost first
  std::vector<WholeChange> changes;        // those that surely gain, the best first
  double total_ms = 0;
  int64_t calls = 0;
  SearchCost search;
};

absl::StatusOr<Diagnosis> Diagnose(const Log& log, const Ranker& ranker, const Limits& limits,
                                   const SearchHabits& habits);

}  // namespace firstpick::workload
