// Verifies and times the solvers of many problems, into a find-db.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/provenance.h"
#include "engine/run/backend.h"
#include "engine/run/first_use.h"
#include "engine/run/testbed.h"

namespace firstpick {

struct TuneTally {
  int64_t tuned = 0;       // problems
  int64_t resumed = 0;     // problems that the file already had
  int64_t unmeasured = 0;  // problems for which no solver gave a time
  int64_t measured = 0;    // from here on, pairs of problem and solver
  int64_t too_slow = 0;
  int64_t refused = 0;  // by the backend, or for lack of memory
  int64_t wrong = 0;    // gave a wrong result or an error
  bool interrupted = false;
  bool lacked_memory = false;  // for one of the unmeasured problems
};

struct TuneOptions {
  std::string out;
  // The applicable solutions of a problem, best first.
  std::function<absl::StatusOr<Ranking>(const Problem&)> rank;
  std::function<std::string(const Problem&)> catalogue = [](const Problem&) { return "native"; };
  // The device time to spend on repeats of one solver.
  double budget_ms = 10;
  // A solver is passed over if it is expected to take longer than this and 20 times the best so far.
  double slow_ms = 50;
  Scrutiny scrutiny = Scrutiny::kQuick;
  Warn warn = [](std::string_view) {};
  // Told how many problems are done. False stops the tuning, and what was measured is kept.
  std::function<bool(int64_t done)> progress = [](int64_t) { return true; };
  Provenance provenance = {};  // for the side file
  // By default every solver is timed. One sample will do, since each is the median of many runs.
  select::Policy policy = {.least_gain = 0, .samples = 1};
};

// Keeps the records that `out` has and skips their problems. The file is replaced atomically every few seconds.
absl::StatusOr<TuneTally> Tune(Backend& backend, std::span<const Problem> problems, const TuneOptions& options);

// What Tune is expected to spend on a problem with these solutions. It is rough, and meant for comparing problems.
double ExpectedTuningMs(const Ranking& ranked, const TuneOptions& options);

}  // namespace firstpick
