// Puts predictions into a user find-db of stock MIOpen, and takes them out again.
//
// MIOpen trusts a record and stops measuring. So only a problem without one is exported, other solvers are listed for
// MIOpen to fall back on, and no line that firstpick did not write is ever changed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/workload/workload.h"

namespace firstpick::workload {

enum class Outcome : uint8_t {
  kExported,
  kToTune,     // the pick is not sure
  kToMeasure,  // a record might hide a far faster solver, so not even `all` writes one
  kHasRecord,
  kNoSolver,
  kNotConvolution,
};
inline constexpr std::array<std::string_view, 6> kOutcomeNames = {"exported",   "to-tune",   "to-measure",
                                                                  "has-record", "no-solver", "not-a-convolution"};

struct Exported {
  int64_t Count(Outcome outcome) const { return std::ranges::count(outcomes, outcome); }
  int64_t CountLeftToTune() const { return Count(Outcome::kToTune) + Count(Outcome::kToMeasure); }

  std::unique_ptr<const Workload> work;
  std::string folder = {};
  std::string db_path = {};
  std::string tune_path = {};          // driver commands for the problems that are left to tune
  std::vector<Outcome> outcomes = {};  // one for each of the diagnosis's problems
};

// Writes to the request's `export_folder`, where earlier predictions of the log's problems are replaced.
// `all` exports the picks that are not confident too.
absl::StatusOr<Exported> Export(Log log, WorkloadRequest request, bool all, const workflows::Notify& notify);

// Removes the folder's predictions and its commands to tune. Gives the number of find-db records that had one.
absl::StatusOr<int64_t> UndoExport(const std::string& folder);

}  // namespace firstpick::workload
