// Puts predictions into a user find-db of stock MIOpen, and takes them out again.
//
// MIOpen trusts a record and stops measuring. So only a problem without one is exported, every solver is listed for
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

enum class Outcome : uint8_t { kExported, kToTune, kHasRecord, kNoSolver, kNotConvolution };
inline constexpr std::array<std::string_view, 5> kOutcomeNames = {"exported", "to-tune", "has-record", "no-solver",
                                                                  "not-a-convolution"};

struct Exported {
  int64_t Count(Outcome outcome) const { return std::ranges::count(outcomes, outcome); }

  std::unique_ptr<const Workload> work;
  std::string folder = {};
  std::string db_path = {};
  std::string tune_path = {};          // driver commands for the picks that are not confident
  std::vector<Outcome> outcomes = {};  // one for each of the diagnosis's problems
  std::string perf_db_path = {};
  int64_t configs = 0;  // predicted there
};

// Writes to the request's `export_folder`, where earlier predictions of the log's problems are replaced.
// `all` exports the picks that are not confident too. `with_configs` adds their solvers' predicted configurations.
absl::StatusOr<Exported> Export(Log log, WorkloadRequest request, bool all, const workflows::Notify& notify,
                                bool with_configs = true);

// Removes the folder's predictions and its commands to tune. Gives the number of find-db records that had one.
absl::StatusOr<int64_t> UndoExport(const std::string& folder);

}  // namespace firstpick::workload
