// A find-db opened for checking and editing. Unlike FindDb, it knows every fault of syntax, and each record's bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/db_text.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

struct DbEntry {
  std::string_view solver;
  std::string_view time;  // as spelled, so that a rewritten record keeps its digits
  double time_ms = 0;
  int64_t workspace_bytes = 0;
  std::optional<Algorithm> algorithm;  // nothing if the name is not one of the problem's direction

  bool operator==(const DbEntry&) const = default;
};

struct DbRecord {
  int64_t line = 0;
  Problem problem;
  std::vector<DbEntry> entries;
  std::string_view bytes;  // the line as it was read; whoever edits the record clears this
};

struct SyntaxFault {
  int64_t line = 0;
  bool duplicate = false;
  std::string key;     // empty if the line has none
  std::string solver;  // empty if it concerns no whole entry
  std::string message;
};

// Movable; its records point into its text.
struct DbDocument {
  // Keeps what FindDb keeps, and also entries with a wrong algorithm. Fails if no line has a key.
  static absl::StatusOr<DbDocument> Load(const std::string& path);

  std::string path;
  std::unique_ptr<const DbText> text;
  std::vector<DbRecord> records;      // one for each problem, in the file's order
  std::vector<DbRecord> predictions;  // the entries that `export` wrote, which are no measurements
  std::vector<SyntaxFault> faults;
  int64_t unusable_lines = 0;  // that gave neither a record nor a prediction
};

// Appends the record's own bytes if it has them, and else its current form; then a line feed. Entries that have no
// algorithm are left out, as is a record with no other.
void AppendRecord(std::string& out, const DbRecord& record);

}  // namespace firstpick
