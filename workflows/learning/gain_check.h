// Whether learning some measurements helps, judged on layers that were not learned.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "workflows/learning/training.h"

namespace firstpick::workflows {

struct GainCheck {
  // Why the new model is worse than its base; nothing if it is not.
  std::optional<std::string> Objection() const;

  Score before;
  Score after;
};

// `group.job` must have its bases, which point into `bases`. Each fifth of the layers takes its turn, or only one if
// there are many records. Nothing if the layers are too few to split.
absl::StatusOr<std::optional<GainCheck>> CheckTraining(const TrainingGroup& group, const Models& bases);

}  // namespace firstpick::workflows
