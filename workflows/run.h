// Runs one solver of a problem on random data, and times it.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/run/testbed.h"
#include "firstpick/runner.h"

namespace firstpick::workflows {

struct RunRequest {
  Limits limits = {};
  std::string solver = {};  // if empty, the best that works
  bool verify = false;
  std::optional<int> repeats = {};  // by default as many as take about half a second
};

// It points into the runner.
struct RunOutcome {
  double Teraflops() const { return Flops(problem) / timing.median_ms / 1e9; }

  Problem problem;
  const Device* device = nullptr;
  const BackendInfo* backend = nullptr;
  Solution solution;
  std::optional<Verification> verification = {};
  absl::Status mismatch = {};  // a wrong result is not timed
  Timing timing = {};
};

absl::StatusOr<RunOutcome> RunProblem(Runner& runner, const Problem& problem, const RunRequest& request);

}  // namespace firstpick::workflows
