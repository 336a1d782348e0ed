// Compares two find-dbs by each problem's winner. Times that are zero, negative or not finite are dropped first.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/db/find_db.h"
#include "engine/problem/solution.h"

namespace firstpick {

// A ratio beyond this, either way, counts as slower or faster.
inline constexpr double kNotableRatio = 1.10;

struct Winner {
  std::string_view solver;
  double time_ms = 0;
};

struct Change {
  double ratio() const { return after.time_ms / before.time_ms; }

  std::string_view key;
  Winner before;
  Winner after;
  bool winner_changed = false;
  bool old_winner_listed = false;  // in the new record
  std::string shape;               // "3x3 depthwise, NCHW forward"
};

struct ChangeSummary {
  std::string shape;  // empty for the total
  int64_t compared = 0;
  int64_t winner_changed = 0;
  int64_t slower = 0;
  int64_t faster = 0;
  std::optional<double> median_ratio;  // new time over old
};

// It points into both databases.
struct DbDiff {
  int64_t common = 0;  // total.compared, and the problems with no time on one side
  std::vector<std::string_view> added;
  std::vector<std::string_view> lost;
  ChangeSummary total;
  std::vector<ChangeSummary> shapes;  // those with the most regressions first
  std::vector<Change> regressions;    // the greatest ratio first
};

// `solvers` tells which names are of one solver. Of equal times, the first in the record wins.
DbDiff DiffDatabases(const FindDb& before, const FindDb& after, std::span<const Solver> solvers);

}  // namespace firstpick
