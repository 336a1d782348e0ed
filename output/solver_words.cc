#include "output/solver_words.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace firstpick::output {

std::string_view BasisOf(const Solution& solution) {
  if (solution.borrowing != Borrowing::kNone) return "borrowed";
  return IsMeasured(solution.source) ? "measured" : "estimated";
}

std::string DescribeBasis(const Solution& solution) {
  if (solution.borrowing != Borrowing::kNone) return absl::StrFormat("borrowed from %s", solution.borrowed_from);
  if (IsMeasured(solution.source)) return "measured";
  return solution.source == Source::kModel ? "estimated by the model" : "estimated from peak rates";
}

std::string DescribeInterval(const Solution& solution) {
  if (solution.time_low_ms == solution.time_high_ms) return "";
  return FormatMilliseconds(solution.time_low_ms) + " to " + FormatMilliseconds(solution.time_high_ms);
}

std::string DescribeChange(const Problem& problem, const workload::Change& change) {
  if (change.parts > 1) {
    const Extent tile = std::get<Convolution>(change.problem).in;
    return absl::StrFormat("%s (%d of %dx%d, which overlap)", change.name, change.parts, tile.h, tile.w);
  }
  const auto *const before = std::get_if<Gemm>(&problem), *const after = std::get_if<Gemm>(&change.problem);
  std::vector<std::string> sizes;
  for (const auto size : {&Gemm::m, &Gemm::n, &Gemm::k}) {
    if (before && after && before->*size != after->*size)
      sizes.push_back(absl::StrFormat("%d to %d", before->*size, after->*size));
  }
  return sizes.empty() ? std::string(change.name) : absl::StrFormat("%s (%s)", change.name, Join(sizes, ", "));
}

std::vector<std::string> ListNearMisses(const Problem& problem, const std::optional<Solution>& now,
                                        const Ranker& ranker, const Limits& limits) {
  constexpr size_t kMostNearMisses = 4;
  std::vector<workload::Change> changes = workload::TryChanges(problem, now, ranker, limits);
  std::erase_if(changes, [](const workload::Change& change) { return change.gained.empty(); });
  for (workload::Change& change : changes) change.pick = change.gained.front();
  std::ranges::stable_sort(changes, {}, &workload::Change::time_ms);
  std::vector<std::string> lines;
  for (const workload::Change& change : std::span(changes).first(std::min(changes.size(), kMostNearMisses))) {
    const int64_t others = std::ssize(change.gained) - 1;
    lines.push_back(absl::StrFormat("With %s: %s at about %s%s.", DescribeChange(problem, change),
                                    change.pick.solver->Label(), FormatMilliseconds(change.time_ms()),
                                    others > 0 ? ", and " + Counted(others, "other", "others") : ""));
  }
  return lines;
}

}  // namespace firstpick::output
