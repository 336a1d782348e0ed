#include "engine/rank/selection.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/miopen/key.h"

namespace firstpick {

select::Task TaskOf(const Problem& problem, std::string catalogue, std::string build) {
  select::Task task{std::move(catalogue), std::move(build), {}, {}};
  const std::string key = FormatKey(problem);
  for (std::string_view rest = key; !rest.empty();) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    const bool in_type = !task.variant.empty() && task.variant.back() >= 'A' && task.variant.back() <= 'Z';
    const std::optional<int64_t> size = in_type ? std::nullopt : ParseNumber<int64_t>(digits);
    const std::string_view taken = rest.substr(0, std::max<size_t>(digits.size(), 1));
    if (size) task.sizes.push_back(*size);
    task.variant += size ? "#" : taken;
    rest.remove_prefix(taken.size());
  }
  return task;
}

select::Candidate CandidateOf(const Solver& solver) {
  select::Candidate candidate{solver.name};
  std::string_view values = solver.config;
  for (const std::string& parameter : solver.parameters) {
    const std::optional<int64_t> value = ParseNumber<int64_t>(TakeUntil(values, ','));
    if (!value) return {solver.Label()};
    candidate.parameters[parameter] = static_cast<double>(*value);
  }
  return values.empty() ? candidate : select::Candidate{solver.Label()};
}

std::optional<select::Estimate> EstimateOf(const Solution& solution) {
  constexpr double kDeviationsInInterval = 2 * 1.28;
  constexpr double kLeastSpread = 0.05;  // a record is from another day
  if (solution.time_low_ms <= 0) return std::nullopt;
  const double spread = std::log(solution.time_high_ms / solution.time_low_ms) / kDeviationsInInterval;
  return select::Estimate{solution.time_ms, std::max(spread, kLeastSpread)};
}

std::vector<select::Candidate> CandidatesOf(std::span<const Solution> solutions) {
  std::vector<select::Candidate> candidates;
  for (const Solution& solution : solutions) {
    candidates.emplace_back(CandidateOf(*solution.solver)).estimate = EstimateOf(solution);
  }
  return candidates;
}

}  // namespace firstpick
