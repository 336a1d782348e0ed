// What `exec` would do on a machine whose times are those of a find-db: the same Selector, on the same schedule.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "engine/eval/score.h"
#include "firstpick/learner.h"

namespace firstpick::workflows {

inline constexpr int64_t kCallsReplayed = 1000;  // of each problem

struct Replayed {
  Score settled;    // of the solver that the last call runs; the shortlist is what was timed
  Score whole_run;  // of all calls and trials together, without compilation
};

// The records' problems come one after another, and the learner hears each timing.
absl::StatusOr<Replayed> Replay(Learner& learner, const FindDb& records, std::span<const size_t> indices);

}  // namespace firstpick::workflows
