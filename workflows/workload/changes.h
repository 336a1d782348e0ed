// What a problem would cost in another layout or type, with padded sizes, without its dilation, or in tiles.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "firstpick/firstpick.h"

namespace firstpick::workload {

struct Change {
  // Over all its parts, with the copies.
  double time_ms() const { return static_cast<double>(parts) * pick.time_ms + copies_ms; }
  double time_low_ms() const { return static_cast<double>(parts) * pick.time_low_ms + copies_ms; }
  double time_high_ms() const { return static_cast<double>(parts) * pick.time_high_ms + copies_ms; }
  // It is made to a whole network, whose layers then need no copies between them.
  bool IsThroughout() const { return kind == "type" || (kind == "layout" && OperationOf(problem) != Operation::kGemm); }

  std::string_view kind;  // "layout", "type", "padding", "dilation" or "tiles"
  std::string_view name;  // "channels-last layout"
  Problem problem;
  int64_t parts = 1;  // calls of `problem` that do the work of one
  Solution pick = {};
  double copies_ms = 0;               // to bring the tensors into the new form, and the result back
  std::vector<Solution> gained = {};  // the solvers that did not apply before, the best first
};

// Each change that applies to the problem and leaves it a solver, the fastest first. `now` is its present pick.
std::vector<Change> TryChanges(const Problem& problem, const std::optional<Solution>& now, const Ranker& ranker,
                               const Limits& limits);

// The times of some problems before and after a change. Their errors tend to go the same way, so the bounds are summed.
struct Balance {
  void Add(double calls, const Solution& now, const Change& change);
  // The intervals part: it is faster at the slow end of its own than the present pick is at the quick end.
  bool IsSure() const { return !rests_on_rule && after_high_ms < before_low_ms; }
  bool IsLargeGain() const { return IsSure() && 1.5 * after_ms <= before_ms; }

  double before_ms = 0;
  double before_low_ms = 0;
  double after_ms = 0;
  double after_high_ms = 0;
  bool rests_on_rule = false;
};

}  // namespace firstpick::workload
