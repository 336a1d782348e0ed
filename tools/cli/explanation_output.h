// An explanation as text and as JSON.
#pragma once

#include <string>

#include "firstpick/firstpick.h"
#include "tools/cli/json.h"

namespace firstpick::cli {

// The rejected solver is for another operation, direction, version or architecture: no change of shape would admit it.
bool IsRoutine(const SolverTrace& trace);

// ": c = 3, groups = 1", or nothing if the clause saw no values.
std::string DescribeValues(const Rejection& rejection);

std::string FormatExplanation(const Ranker& ranker, const Problem& problem, const Explanation& explanation);

// Writes into an open object: the fields of `rank`, then `solvers`, `limits` and `notes`.
void WriteExplanationFields(JsonWriter& json, const Ranker& ranker, const Problem& problem,
                            const Explanation& explanation);

}  // namespace firstpick::cli
