// From files of measurements to a calibration, and the check of it.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "firstpick/learner.h"
#include "workflows/learning/gain_check.h"

namespace firstpick::workflows {

// Beyond this many, a model of their own is as good, and quicker to train and to use.
inline constexpr size_t kMostLessons = 6000;

bool AreFew(std::span<const TrainingInput* const> inputs);

// For the last input's device. Of too many, those of the later inputs come first, and of each input a fixed sample.
std::vector<Lesson> LessonsOf(std::span<const TrainingInput* const> inputs);

// As CheckTraining, on the problems of the lessons.
absl::StatusOr<std::optional<GainCheck>> CheckCalibration(std::span<const TrainingInput* const> inputs,
                                                          std::span<const Lesson> lessons, const Models& bases);

}  // namespace firstpick::workflows
