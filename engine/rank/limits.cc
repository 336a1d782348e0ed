#include "engine/rank/limits.h"

#include <algorithm>

namespace firstpick {

bool Limits::Forbids(Limit limit, const Solution& solution) const {
  switch (limit) {
    case Limit::kMaxWorkspace:
      return max_workspace_bytes && solution.workspace_bytes > *max_workspace_bytes;
    case Limit::kDeterministic:
      return deterministic && !solution.deterministic;
    case Limit::kNoCompile:
      return no_compile && solution.solver->needs_compile;
    case Limit::kExclude:
      return std::ranges::any_of(excluded, [&](const std::string& name) { return solution.solver->IsCalled(name); });
    case Limit::kMeasuredOnly:
      return measured_only && !IsMeasured(solution.source);
  }
  return false;
}

bool Limits::Allows(const Solution& solution) const {
  for (size_t limit = 0; limit < kLimitNames.size(); ++limit) {
    if (Forbids(static_cast<Limit>(limit), solution)) return false;
  }
  return true;
}

}  // namespace firstpick
