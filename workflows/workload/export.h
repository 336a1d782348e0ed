// Puts predictions into a user find-db of stock MIOpen, and takes them out again.
//
// MIOpen trusts a record and stops measuring. So only a problem without one is exported, every solver is listed for
// MIOpen to fall back on, and no line that firstpick did not write is ever changed.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/workload/diagnosis.h"

namespace firstpick::workload {

enum class Outcome : uint8_t { kExported, kToTune, kHasRecord, kNoSolver, kNotConvolution };
inline constexpr std::array<std::string_view, 5> kOutcomeNames = {"exported", "to-tune", "has-record", "no-solver",
                                                                  "not-a-convolution"};

// Gives the outcome of each of the diagnosis's problems. Their earlier predictions in the file are replaced.
// `all` exports the picks that are not confident too.
absl::StatusOr<std::vector<Outcome>> ExportPredictions(const Diagnosis& diagnosis, bool all,
                                                       const std::string& db_path);

// Removes the file's predictions and its side file, and gives the number of records that had any.
absl::StatusOr<int64_t> RemovePredictions(const std::string& db_path);

}  // namespace firstpick::workload
