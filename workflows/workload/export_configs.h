// Adds predicted configurations to a user perf-db of stock MIOpen. An entry that firstpick did not write stays as it
// is.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "firstpick/configs.h"
#include "workflows/workload/diagnosis.h"

namespace firstpick::workload {

// Replaces the earlier predictions for these problems. Gives the number of entries that it wrote.
absl::StatusOr<int64_t> ExportConfigs(std::span<const ProblemDiagnosis* const> problems, const ConfigPicker& picker,
                                      const Limits& limits, const std::string& path);

}  // namespace firstpick::workload
