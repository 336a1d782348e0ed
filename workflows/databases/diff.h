// Compares two find-dbs by each problem's winner, or two perf-dbs by their configurations. Impossible times are dropped
// first, and so is what cannot run if only one file has it: a repair loses nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/choices.h"

namespace firstpick {

// A ratio beyond this, either way, counts as slower or faster.
inline constexpr double kNotableRatio = 1.10;

struct Winner {
  std::string solver;
  double time_ms = 0;
};

struct Change {
  enum Kind : uint8_t {
    kSameWinner,
    kOldWinnerListed,
    kOldWinnerGone,
    // Of an added record, where `before` is what would have run without it.
    kAddedOverSystem,
    kAddedOverSearch,  // the time is the model's
  };

  double ratio() const { return after.time_ms / before.time_ms; }

  std::string key;
  Winner before;
  Winner after;
  Kind kind = kSameWinner;
  std::string shape;  // "3x3 depthwise, NCHW forward"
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
  std::string old_path;
  std::string new_path;
  // If so, what is counted and listed is a solver's configuration, as "KEY SOLVER", and there are no times.
  bool of_perf_dbs = false;

  int64_t common = 0;  // total.compared, and the problems with no time on one side
  std::vector<std::string> added = {};
  std::vector<std::string> lost = {};
  int64_t cleared = 0;  // gone too, but none of them could be used
  // The new file has an impossible time, an invalid configuration, or a record of which nothing can run.
  std::vector<std::string> newly_impossible = {};
  std::vector<std::string> retuned = {};  // configurations that differ

  ChangeSummary total = {};
  std::vector<ChangeSummary> shapes = {};  // those with the most regressions first
  std::vector<Change> changes = {};        // of every compared problem, the greatest ratio first
  std::vector<Change> added_slower = {};   // beyond kNotableRatio, in the same order
  std::vector<double> solver_ratios = {};  // new time over old, of each solver that a problem has in both files
};

// Files of two devices or two catalogues are refused, unless the choices name one. Of equal times, the first in the
// record wins.
absl::StatusOr<DbDiff> DiffDatabases(const std::string& old_path, const std::string& new_path,
                                     const workflows::Choices& choices, const workflows::Notify& notify);

}  // namespace firstpick
