// A problem and its ranking, as a Selector takes them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/problem/solution.h"
#include "engine/select/task.h"

namespace firstpick {

// The numbers of the problem's key are the sizes, and the rest of it is the variant.
select::Task TaskOf(const Problem& problem, std::string catalogue, std::string build);

// Its parameters are the solver's if they are all numbers. Otherwise its name is the solver's label.
select::Candidate CandidateOf(const Solver& solver);
std::optional<select::Estimate> EstimateOf(const Solution& solution);
std::vector<select::Candidate> CandidatesOf(std::span<const Solution> solutions);

}  // namespace firstpick
