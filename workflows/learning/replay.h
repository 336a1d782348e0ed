// What `exec` would do on a machine whose times are those of a find-db: the same Plan, over the same Selector.
#pragma once

#include <vector>

#include "workflows/learning/eval.h"
#include "workflows/learning/training.h"

namespace firstpick::workflows {

// A sample of the wanted problems comes one after another, from no measurements, and the ranker learns each timing.
// The first group scores all calls and trials together, without compilation, and the second the solver of the last
// call. The shortlist is what was timed.
absl::StatusOr<std::vector<FileScore::Group>> Replay(const MeasuredFile& file, const Models& models,
                                                     const ProblemFilter& wanted);

}  // namespace firstpick::workflows
