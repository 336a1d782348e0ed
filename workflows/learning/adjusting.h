// Learning from so few measurements that an adjustment does better than new trees.
#pragma once

#include <optional>
#include <span>

#include "firstpick/learner.h"
#include "workflows/learning/adaptation_check.h"

namespace firstpick::workflows {

// Beyond this many entries trees are as good, and quicker to train and to use.
inline constexpr size_t kMostEntriesToAdjust = 6000;

bool AreFew(std::span<const TrainingInput* const> inputs);

// A learner for the last input's device, which has learned the wanted records of all of them.
absl::StatusOr<Learner> Adjust(std::span<const TrainingInput* const> inputs, const Models& bases,
                               const ProblemFilter& wanted);

// As CheckAdaptation.
absl::StatusOr<std::optional<AdaptationCheck>> CheckAdjustment(std::span<const TrainingInput* const> inputs,
                                                               const Models& bases);

}  // namespace firstpick::workflows
