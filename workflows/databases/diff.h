// Compares two find-dbs by each problem's winner. Impossible times are dropped first.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/find_db.h"
#include "workflows/choices.h"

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

struct DbDiff {
  std::shared_ptr<const FindDb> before;  // which the rest points into
  std::shared_ptr<const FindDb> after;

  int64_t common = 0;  // total.compared, and the problems with no time on one side
  std::vector<std::string_view> added;
  std::vector<std::string_view> lost;
  std::vector<std::string_view> newly_impossible;  // the new record has an impossible time that the old one has not
  ChangeSummary total;
  std::vector<ChangeSummary> shapes;  // those with the most regressions first
  std::vector<Change> changes;        // of every compared problem, the greatest ratio first
  std::vector<double> solver_ratios;  // new time over old, of each solver that a problem has in both files
};

// Files of two devices or two catalogues are refused, unless the options choose one. Of equal times, the first in the
// record wins.
absl::StatusOr<DbDiff> DiffDatabases(const std::string& old_path, const std::string& new_path, Options options,
                                     const workflows::Notify& notify);

}  // namespace firstpick
