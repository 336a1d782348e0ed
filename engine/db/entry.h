// One `SOLVER:TIME,WORKSPACE,ALGO` of a find-db line, or its older form `ALGO:SOLVER,TIME,WORKSPACE,CACHE,CONFIG`.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

struct EntryText {
  std::string_view solver;
  double time_ms = 0;  // any number; whether it is possible depends on the device
  int64_t workspace_bytes = 0;
};

// The algorithm's name must be whole and of the problem's direction: that is how a torn entry shows.
absl::StatusOr<EntryText> ParseEntry(std::string_view text, const Problem& problem);

// A whole line, in the current form.
void AppendRecord(std::string& out, const Problem& problem, std::span<const Solution> solutions);

}  // namespace firstpick
