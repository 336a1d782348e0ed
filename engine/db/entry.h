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

// It follows an entry that `export` predicted. MIOpen reads three fields, and passes over the rest.
inline constexpr std::string_view kPredictionMark = ",predicted";

struct EntryText {
  // A newer MIOpen lists a solver that it had no workspace to time with 1e+30, so as to search again when it has.
  bool IsSkipped() const { return time_ms == 1e30; }

  std::string_view solver;
  double time_ms = 0;  // any number; whether it is possible depends on the device
  int64_t workspace_bytes = 0;
  // These are set in an entry that was read.
  std::string_view text = {};                         // all of it, so that a rewritten entry keeps its digits
  std::optional<Algorithm> algorithm = std::nullopt;  // nothing if the name is not one of the problem's direction
};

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
absl::StatusOr<EntryText> ParseEntryNumbers(const EntryFields& fields);
// Always in the current form.
std::string JoinEntry(const EntryFields& fields);

// "miopenConvolutionFwdAlgoGEMM".
std::string AlgorithmName(Algorithm algorithm, const Problem& problem);
std::optional<Algorithm> ParseAlgorithm(std::string_view name, const Problem& problem);

// The current form, with MIOpen's six digits. A record is `KEY=ENTRY;ENTRY` and a line feed.
std::string FormatEntry(const EntryText& entry, Algorithm algorithm, const Problem& problem);

// A whole line of entries that were read, and perhaps changed. It is in the current form, unless all its entries are
// unchanged ones of the older form: the MIOpen that wrote those reads no other.
void AppendEntries(std::string& out, const Problem& problem, std::span<const EntryText> entries);

// A whole line, in the current form, which names each solver by its label.
void AppendRecord(std::string& out, const Problem& problem, std::span<const Solution> solutions);

}  // namespace firstpick
