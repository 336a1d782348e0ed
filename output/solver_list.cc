#include "output/solver_list.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "output/solver_words.h"

namespace firstpick::output {

Html SolverList(std::span<const Solution> solutions) {
  constexpr size_t kMostListed = 6;
  if (solutions.empty()) return Html::Element("p", "No solver applies.");
  const size_t listed = std::min(solutions.size(), kMostListed);
  Html items;
  for (const Solution& solution : solutions.first(listed)) {
    const std::string interval = DescribeInterval(solution);
    const std::string rest =
        absl::StrFormat("%s%s; %s of workspace", DescribeBasis(solution), interval.empty() ? "" : ", " + interval,
                        FormatBytes(solution.workspace_bytes));
    items.Add("li", Html::Element("span", solution.solver->Label())
                        .Add("b", FormatMilliseconds(solution.time_ms))
                        .Add("span", rest));
  }
  Html list = Html::Element("ul", items, {{"class", "solvers"}});
  if (listed < solutions.size()) list.Add("p", absl::StrFormat("And %d more.", solutions.size() - listed));
  return list;
}

}  // namespace firstpick::output
