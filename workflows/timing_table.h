// The rows of a table of timings, however a spreadsheet or a script laid it out. It knows nothing of solvers.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/io/csv.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

// "Time (µs)" is "time_us".
std::string ColumnName(std::string_view title);
bool IsTimeColumn(std::string_view name);

struct TimingVisitor {
  std::function<void(const Cells& names)> header;
  // For each row that has a time. It has a cell for each name.
  std::function<absl::Status(int64_t line, const Cells& cells, double time_ms)> row;
};

// Rows of one kind, for a note.
class RowCount {
 public:
  void Add(int64_t line) { first_line_ = count_++ == 0 ? line : std::min(first_line_, line); }
  // "PATH: WHAT: 3 rows, from line 7", unless there are none.
  void Tell(std::string_view path, std::string_view what, const Notify& notify) const;

 private:
  int64_t count_ = 0;
  int64_t first_line_ = 0;
};

// An error has the line. Each kind of row that is passed over gets a note.
absl::Status ReadTimingTable(const std::string& path, const TimingVisitor& visit, const Notify& notify);

}  // namespace firstpick::workflows
