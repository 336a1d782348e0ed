// Which solvers have tuning parameters for which problems, from MIOpen's perf-dbs in text or SQLite.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "engine/io/text_source.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

// "2x3x224x224x1x7x7x1x64x16x3x3x0x2x2x0x1x1x0x0x1xNCHWxFP32xF".
std::string PerfDbKey(const Convolution& problem);

class PerfDb {
 public:
  // Adds a file of either form, plain or compressed, to those added before. The contents tell the form.
  absl::Status Add(const std::string& path);

  // Under any name that the solver has had.
  bool Has(const Problem& problem, const Solver& solver) const;

  // One message for each file in which lines were skipped.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  absl::Status AddText(TextSource& source);
  absl::Status AddSqlite(const std::string& path, std::string image);
  void AddEntry(std::string_view key, std::string_view solver);

  absl::flat_hash_map<std::string, uint32_t> solver_numbers_;
  absl::flat_hash_map<std::string, absl::InlinedVector<uint32_t, 4>> solvers_of_key_;
  std::vector<std::string> notes_;
};

// The perf-dbs that belong to a find-db and exist: its own beside it, and for a user's file also the system's, beside
// it or in `system_folder`, since MIOpen consults both.
std::vector<std::string> PerfDbsOf(const std::string& find_db, const std::string& system_folder);

}  // namespace firstpick
