// Reads a file of problems: one key or driver command a line.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/problem/problem.h"

namespace firstpick::workflows {

using BatchVisitor = std::function<absl::Status(int64_t line, const absl::StatusOr<std::vector<Problem>>& problems)>;

// Streams `path` as ForEachLine does. A command may go on over lines that end in \, ^ or `; it has the first's number.
absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit,
                              const std::function<void()>& before_waiting = {});

}  // namespace firstpick::workflows
