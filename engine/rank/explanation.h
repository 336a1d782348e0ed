// Why a ranking is as it is: what each layer said of each solver, and what each limit cost.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/problem/solution.h"
#include "engine/rank/limits.h"
#include "engine/rank/rules.h"
#include "engine/rank/time_model.h"

namespace firstpick {

// A database entry for the problem.
struct Measurement {
  enum class Use : uint8_t {
    kUsed,
    kOverridden,  // an earlier database has the solver too
    kImpossible,  // not a positive number, or faster than the device can be
    kVetoed,      // the rules reject the solver
  };
  static constexpr std::array<std::string_view, 4> kUseNames = {"used", "overridden", "impossible", "vetoed"};

  std::string file;
  int64_t line = 0;
  Source source = Source::kUserDb;
  double time_ms = 0;  // as recorded
  int64_t workspace_bytes = 0;
  Use use = Use::kUsed;
};

struct SolverTrace {
  const Solver* solver = nullptr;
  std::vector<Measurement> measurements;
  // A solver has one of these two.
  std::optional<Rejection> rejection;
  std::optional<Solution> solution;

  // The rest is set only with a solution.
  size_t rank = 0;  // from 1; 0 if it is not listed
  std::vector<Limit> removed_by;
  double rule_estimate_ms = 0;
  std::optional<Prediction> prediction;
  std::string model_provenance;
  const Solver* held_behind = nullptr;  // as in `solution`
  Drivers drivers = {};                 // of `prediction`, where that gave the time
};

struct LimitCost {
  Limit limit = Limit::kMaxWorkspace;
  size_t removed = 0;                         // solutions that it forbids
  std::optional<Solution> pick_without = {};  // the pick if this limit alone were lifted, where that is another
};

struct Explanation {
  Ranking ranking;                         // as Rank gives it
  std::optional<Solution> unlimited_pick;  // the first with no limits at all
  std::vector<SolverTrace> solvers;        // every solver of the catalogue: those with a solution first, best first
  std::vector<LimitCost> costs;            // the limits that removed something
  double pick_confidence = 0;              // see confidence.h; before the list is cut to `max_solutions`
};

}  // namespace firstpick
