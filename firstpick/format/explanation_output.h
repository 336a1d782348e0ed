// An explanation as text and as JSON.
#pragma once

#include <span>
#include <string>

#include "engine/io/json.h"
#include "firstpick/firstpick.h"

namespace firstpick {

// The rejected solver is for another operation, direction, version or architecture: no change of shape would admit it.
bool IsRoutine(const SolverTrace& trace);

// ": c = 3, groups = 1", or nothing if the clause saw no values.
std::string DescribeValues(const Rejection& rejection);

// A paragraph on the limits that removed a solver, if any did.
void AppendLimitCosts(std::string& out, const Explanation& explanation);

// How many of Ranker::NearestRecords an explanation shows.
inline constexpr size_t kNearestShown = 3;

std::string FormatExplanation(const Ranker& ranker, const Problem& problem, const Explanation& explanation,
                              std::span<const MeasuredProblem> nearest = {});

// Writes into an open object: the fields of `rank`, then `solvers`, `limits`, `nearest_measured` and `notes`.
void WriteExplanationFields(JsonWriter& json, const Ranker& ranker, const Problem& problem,
                            const Explanation& explanation, std::span<const MeasuredProblem> nearest = {});

}  // namespace firstpick
