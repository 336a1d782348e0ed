// How the picks on a device improve with the number of its measurements that have been learned.
#pragma once

#include <vector>

#include "workflows/learning/eval.h"
#include "workflows/learning/training.h"

namespace firstpick::workflows {

// Learns ever more of the file's records on top of `bases`, as `calibrate` does, and scores each result on the layers
// of `holdout`, which it never learns.
absl::StatusOr<std::vector<FileScore::Group>> LearningCurve(const TrainingInput& input, const Models& bases,
                                                            const Holdout& holdout, const Progress& progress);

}  // namespace firstpick::workflows
