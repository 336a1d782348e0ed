// Changes to a find-db that others may be writing too. Each takes the locks, and leaves other lines byte for byte.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/db/locked_db.h"
#include "engine/db/provenance.h"

namespace firstpick {

// Adds `records`, which are lines as AppendRecord writes them. A problem loses its predictions, and the earlier times
// of the solvers that were measured anew. With no records, this only makes the file and checks that it can be written.
absl::Status StoreMeasurements(const std::string& path, std::string_view records, const Provenance& provenance,
                               const LockOptions& options = {});

// Gives the number of records that had predictions.
absl::StatusOr<int64_t> RemovePredictions(const std::string& path);

// A set of measurements, as far as its provenance goes.
struct Measurements {
  bool any() const { return has_operation[0] || has_operation[1]; }
  void Add(const Problem& problem) { has_operation[OperationOf(problem) == Operation::kGemm ? 1 : 0] = true; }

  Provenance provenance;
  std::array<bool, 2> has_operation = {};  // as Provenance::catalogues
};

// Both sets as one. What is not known of one is not known of the whole. Fails if they name two devices, or two
// catalogues for one operation.
absl::StatusOr<Measurements> Together(const Measurements& earlier, const Measurements& added);

}  // namespace firstpick
