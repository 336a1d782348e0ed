// Times the solvers of a list of problems, or of one shard of it, into a find-db.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/run/shard.h"
#include "engine/run/tune.h"
#include "firstpick/runner.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

struct Batch {
  std::vector<Problem> problems;
  int64_t bad_lines = 0;
};

// Fails if no line is good.
absl::StatusOr<Batch> ReadBatch(const std::string& path, const Notify& report_bad_line, const Notify& notify,
                                std::span<const std::string> dynamic_sizes = {});

struct TuneRequest {
  Choices choices = {};
  TuneOptions tuning = {};  // its `rank`, `catalogue`, `provenance` and `progress` are filled in
  bool shortlist = false;
  std::optional<Shard> shard = {};
  std::function<bool()> should_stop = [] { return false; };
};

// It points into the request and the runner.
struct TuneResult {
  const TuneRequest* request = nullptr;
  const Ranker* ranker = nullptr;
  int64_t bad_lines = 0;
  ShardWork work;  // without a shard, all the problems
  TuneTally tally = {};
};

// Refuses a runner whose times would pass for those of another architecture. A GPU that is not known may go by a like
// one's name.
absl::Status CheckTimesItsOwnDevice(Runner& runner);

absl::StatusOr<TuneResult> TuneBatch(Runner& runner, const Batch& batch, const TuneRequest& request,
                                     const Progress& progress);

}  // namespace firstpick::workflows
