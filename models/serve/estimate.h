// A solver's estimate on its way from the model to a Prediction.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "engine/rank/time_model.h"

namespace firstpick::models {

// These keep a time positive and finite whatever a user's model file holds.
inline constexpr float kWidestSide = 8;
inline float Bounded(float log_time) {
  constexpr float kLargestLog = 70;
  return log_time > -kLargestLog ? std::min(log_time, kLargestLog) : -kLargestLog;
}

// All in natural logarithms of milliseconds.
struct Estimate {
  void FallBackOnRule() {
    if (is_known) return;
    time = by_rule;
    below = above = static_cast<float>(std::log(RulesGuess(1).high_ms));
    is_known = true;
  }

  uint32_t solver = 0;
  float by_rule = 0;
  float time = 0;
  float below = 0;  // the sides of the 80% interval
  float above = 0;
  bool is_known = false;            // whether it has a time yet
  bool is_of_this_machine = false;  // whether enough measurements have taken the place of what was borrowed
};

}  // namespace firstpick::models
