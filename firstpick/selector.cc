#include "firstpick/selector.h"

#include <cmath>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {

absl::StatusOr<select::Selector> CreateSelector(select::Task task, std::vector<select::Candidate> candidates,
                                                select::Store& store, const select::Policy& policy) {
  if (task.kernel.empty()) return BadInput("the task names no kernel");
  if (candidates.empty() || candidates.size() > kMostCandidates) {
    return BadInput("a selector takes 1 to %d candidates, not %d", kMostCandidates, candidates.size());
  }
  std::set<std::string> labels;
  for (const select::Candidate& candidate : candidates) {
    const std::string label = LabelOf(candidate);
    if (!labels.insert(label).second) return BadInput("two candidates are both %s", Quoted(label));
    for (const auto& [name, value] : candidate.parameters) {
      if (!std::isfinite(value)) return BadInput("%s: the parameter %s is not finite", Quoted(label), Quoted(name));
    }
    const select::Estimate estimate = candidate.estimate.value_or(select::Estimate{1, 0});
    if (!std::isfinite(estimate.time_ms + estimate.spread) || estimate.time_ms <= 0 || estimate.spread < 0) {
      return BadInput("%s: an estimate needs a time above 0 and a spread of at least 0", Quoted(label));
    }
  }
  return select::Selector(std::move(task), std::move(candidates), store, policy);
}

}  // namespace firstpick
