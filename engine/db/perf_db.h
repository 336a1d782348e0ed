// The tuned configurations of solvers, from MIOpen's perf-dbs in text or SQLite.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/io/text_source.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

// "2x3x224x224x1x7x7x1x64x16x3x3x0x2x2x0x1x1x0x0x1xNCHWxFP32xF".
std::string PerfDbKey(const Convolution& problem);
// A backward key has only y's size. Of the sizes of x that give it, this takes the stride's multiple, else the least.
absl::StatusOr<Convolution> ParsePerfDbKey(std::string_view key);

class PerfDb {
 public:
  struct Entry {
    std::string_view solver;
    std::string_view config;
    int64_t line = 0;  // 0 in an SQLite file
  };

  PerfDb() = default;
  PerfDb(PerfDb&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates
  PerfDb& operator=(PerfDb&&) = default;

  // Adds a file of either form, plain or compressed, to those added before. The contents tell the form. Entries
  // that its side file marks as predictions are left out.
  absl::Status Add(const std::string& path);

  // Under any name that the solver has had. Of several, the one that was added first. Empty if there is none.
  std::string_view Find(std::string_view key, const Solver& solver) const;
  bool Has(const Problem& problem, const Solver& solver) const;
  bool empty() const { return records_.empty(); }
  size_t size() const { return records_.size(); }

  // In no set order.
  void ForEach(absl::FunctionRef<void(std::string_view key, const Entry&)> visit) const;

  // One message for each file in which lines were skipped.
  const std::vector<std::string>& notes() const { return notes_; }
  const std::vector<int64_t>& damaged_lines() const { return damaged_lines_; }

 private:
  absl::Status AddText(TextSource& source);
  absl::Status AddSqlite(const std::string& path, std::string image);
  void AddEntry(std::string_view key, const Entry& entry);
  uint32_t NumberOf(std::string_view text);

  struct Stored {
    uint32_t solver;  // into texts_
    uint32_t config;
    uint32_t line;
  };

  // A large file has a few thousand different names and configurations.
  std::deque<std::string> texts_;
  absl::flat_hash_map<absl::string_view, uint32_t> numbers_;
  absl::flat_hash_map<std::string, absl::InlinedVector<Stored, 3>> records_;
  std::vector<std::string> notes_;
  std::vector<int64_t> damaged_lines_;
};

// The perf-dbs that belong to a find-db and exist: its own beside it, and for a user's file also the system's, beside
// it or in `system_folder`, since MIOpen consults both.
std::vector<std::string> PerfDbsOf(const std::string& find_db, const std::string& system_folder);

}  // namespace firstpick
