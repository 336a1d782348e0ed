// Fits the weights of the cost terms: non-negative, and robust to outliers on a logarithmic scale.
#pragma once

#include <span>

#include "models/serve/features.h"

namespace firstpick::models {

struct CostSample {
  const Terms* terms = nullptr;
  float log_ms = 0;
  float weight = 1;
};

// Weights that give each term an equal share of the median sample. `samples` must not be empty.
Terms EvenWeights(std::span<const CostSample> samples);

// Weights whose cost is the exponential of `log_factor` times as large.
Terms ScaledWeights(Terms weights, float log_factor);

enum class Prior : uint8_t { kLoose, kFirm };

// Starts from `prior` and stays near it as far as the samples are few.
Terms FitWeights(std::span<const CostSample> samples, const Terms& prior, Prior firmness = Prior::kLoose);

}  // namespace firstpick::models
