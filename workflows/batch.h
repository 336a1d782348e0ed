// Reads a file of problems: one key or driver command a line.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

using BatchVisitor = std::function<absl::Status(int64_t line, const absl::StatusOr<std::vector<Problem>>& problems)>;

// As ParseProblems, but an unknown driver flag is only noted.
absl::StatusOr<std::vector<Problem>> ReadProblems(std::string_view text, const Notify& notify);

// Streams `path` as ForEachLine does. A command may take several lines; it has the first one's number.
absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit, const Notify& notify,
                              const std::function<void()>& before_waiting = {});

}  // namespace firstpick::workflows
