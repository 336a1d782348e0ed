// Find-db records as training examples.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/db/find_db.h"
#include "engine/eval/holdout.h"
#include "engine/rank/rules.h"
#include "models/serve/features.h"

namespace firstpick::models {

// One file's measurements. All the sources of a dataset have the same solvers, in the same order.
struct TrainingSource {
  const FindDb* records = nullptr;
  const Rules* rules = nullptr;
  Device device;
};

struct Timing {
  uint32_t solver = 0;
  float log_ms = 0;
};

struct Example {
  Description description;
  uint64_t layer = 0;
  // Halved for each later file that measures the same problem on the same part.
  float weight = 1;
  std::vector<Timing> timings;  // fastest first; never empty
  // Solvers that the rules admit and that the file has for such problems, but not in this record.
  std::vector<uint32_t> omitted;
  float omission_weight = 1;
  // If the record is full, an omitted solver was no faster than the last or could not run. If not, it may well be
  // untried.
  bool full = false;
};

// Leaves out the holdout's layers, impossible times, and entries that the rules reject.
std::vector<Example> MakeExamples(std::span<const TrainingSource> sources, const std::optional<Holdout>& holdout);

}  // namespace firstpick::models
