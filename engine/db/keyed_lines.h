// Reads a find-db in two overlapping stages: lines and their keys on the calling thread, and the rest on another.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "engine/base/line_reader.h"
#include "engine/problem/problem.h"

namespace firstpick {

struct KeyedLine {
  Line line;
  absl::StatusOr<Problem> problem;  // of the text ahead of the first '='
};

// As ForEachLine, in batches. `visit` gets them in order and one at a time, though not always on the calling thread.
// A file of less than one batch starts no thread.
absl::Status ForEachKeyedBatch(const std::string& path,
                               const std::function<absl::Status(std::span<const KeyedLine>)>& visit);

}  // namespace firstpick
