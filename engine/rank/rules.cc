#include "engine/rank/rules.h"

#include <algorithm>

#include "engine/base/status.h"

namespace firstpick {

absl::StatusOr<Declared> Rules::Resolve(const Declared& problem) const {
  return BadInput("no rule file declares the operation '%s'; name one with --rules", problem.operation());
}

double Rules::EstimateMs(const Problem& problem, uint32_t solver) const {
  return EstimatesMs(problem, std::array{Candidate{solver}}).front();
}

absl::StatusOr<Problem> Completed(const Problem& stated, const Rules& rules) {
  FP_RETURN_IF_ERROR(Validate(stated));
  if (const auto* const declared = std::get_if<Declared>(&stated)) return rules.Resolve(*declared);
  return Canonical(stated);
}

std::optional<uint32_t> FindSolver(std::span<const Solver> solvers, std::string_view name) {
  for (uint32_t index = 0; index < solvers.size(); ++index) {
    const std::vector<std::string>& aliases = solvers[index].aliases;
    if (std::ranges::find(aliases, name) != aliases.end()) return index;
  }
  return std::nullopt;
}

}  // namespace firstpick
