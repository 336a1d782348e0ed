// What the `db` commands share: setting up an audit, writing a database, and commands to retune.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/shared_flags.h"
#include "engine/db/locked_db.h"
#include "engine/io/file.h"
#include "workflows/databases/audit.h"

namespace firstpick::cli {

// Owns what an AuditBasis points to.
struct Auditing {
  AuditBasis Basis(FindingKinds kinds) const;

  std::optional<Ranker> ranker;  // nothing if no device is known
  std::vector<Solver> solvers;   // in place of the ranker's
  std::optional<Version> version;
  std::vector<std::string> perf_db_paths;
  PerfDb perf_db;
};

// With no device: the catalogue alone, named as in `version` or else as in the newest.
absl::StatusOr<Auditing> CatalogueAlone(const SharedFlags& flags, std::optional<Version> version);

struct AuditFlags {
  void AddTo(Command& command);
  absl::StatusOr<FindingKinds> Kinds() const;
  // For the device and version of the flags or of the file, and with its perf-dbs if `kinds` needs them.
  absl::StatusOr<Auditing> Open(const DbDocument& document, FindingKinds kinds, bool needs_device) const;

  SharedFlags shared;
  std::vector<std::string> perf_dbs;
  bool no_perf_db = false;
  std::vector<std::string> ignored;
};

// Taken before the inputs are read, since the output may be one of them.
absl::StatusOr<LockedDb> LockOutput(const std::string& path);

// Adds the document's predictions to `records` where it is the output itself, except for problems that have a
// measurement. In any other file they would lose their mark, so a note says that they stay behind.
void CarryPredictions(const DbDocument& document, const std::string& output, std::vector<DbRecord>& records);

// Gives the number of records written.
absl::StatusOr<int64_t> WriteRecords(const LockedDb& output, std::span<const DbRecord> records);

// "MIOpenDriver conv ..."; empty for a key that no command produces.
std::string DriverCommandOf(std::string_view key);

}  // namespace firstpick::cli
