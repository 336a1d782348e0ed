// An explanation as text and as JSON.
#pragma once

#include <string>

#include "firstpick/firstpick.h"
#include "tools/cli/json.h"

namespace firstpick::cli {

std::string FormatExplanation(const Ranker& ranker, const Problem& problem, const Explanation& explanation);

// Writes into an open object: the fields of `rank`, then `solvers`, `limits` and `notes`.
void WriteExplanationFields(JsonWriter& json, const Ranker& ranker, const Problem& problem,
                            const Explanation& explanation);

}  // namespace firstpick::cli
