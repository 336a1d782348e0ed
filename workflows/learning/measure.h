// Spends a given time on the measurements that teach the most about a device.
#pragma once

#include <chrono>

#include "engine/run/tune.h"
#include "firstpick/runner.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

// Times them through the runner into a find-db of the cache folder, where a calibration finds them. A later call goes
// on from there. `choices` gets the runner's device, catalogue and version. The problem in hand may overrun `budget`.
absl::StatusOr<TuneTally> MeasureToLearn(Runner& runner, std::chrono::duration<double> budget, Choices& choices,
                                         const Notify& warn, const Progress& progress);

}  // namespace firstpick::workflows
