// One `SOLVER:TIME,WORKSPACE,ALGO` of a find-db line, or its older form `ALGO:SOLVER,TIME,WORKSPACE,CACHE,CONFIG`.
#pragma once

#include <cstdint>
#include <optional>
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

// An entry's fields as they are spelled, trimmed but not checked. They point into the entry.
struct EntryFields {
  std::string_view solver;
  std::string_view time;
  std::string_view workspace;
  std::string_view algorithm;
  bool older_form = false;
};

// Fails if a field is missing.
absl::StatusOr<EntryFields> SplitEntry(std::string_view text);
// As ParseEntry, whatever the algorithm.
absl::StatusOr<EntryText> ParseEntryNumbers(const EntryFields& fields);
// Always in the current form.
std::string JoinEntry(const EntryFields& fields);

// "miopenConvolutionFwdAlgoGEMM".
std::string AlgorithmName(Algorithm algorithm, const Problem& problem);
std::optional<Algorithm> ParseAlgorithm(std::string_view name, const Problem& problem);

// The current form, with MIOpen's six digits. A record is `KEY=ENTRY;ENTRY` and a line feed.
std::string FormatEntry(const EntryText& entry, Algorithm algorithm, const Problem& problem);

// A whole line, in the current form.
void AppendRecord(std::string& out, const Problem& problem, std::span<const Solution> solutions);

}  // namespace firstpick
