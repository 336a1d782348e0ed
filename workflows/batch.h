// Reads a file of problems: one key or command a line, or else an ONNX file.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

using BatchVisitor = std::function<absl::Status(int64_t line, const absl::StatusOr<std::vector<Problem>>& problems)>;

// As ParseProblems, but an unknown driver flag is only noted.
absl::StatusOr<std::vector<Problem>> ReadProblems(std::string_view text, const Notify& notify);

// Streams `path` as ForEachLine does. A command may take several lines; it has the first one's number. Of an ONNX file,
// each distinct problem comes once, with the number of its first layer.
absl::Status ForEachBatchLine(const std::string& path, const BatchVisitor& visit, const Notify& notify,
                              const std::function<void()>& before_waiting = {},
                              std::span<const std::string> dynamic_sizes = {});

}  // namespace firstpick::workflows
