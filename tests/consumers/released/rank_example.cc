// The library's whole use in one page: make a ranker once, then ask it about each problem.

#include <iostream>

#include "firstpick/firstpick.h"

int main() {
  const absl::StatusOr<firstpick::Ranker> ranker = firstpick::Ranker::Create({.device = "mi300x"});
  if (!ranker.ok()) {
    std::cerr << ranker.status() << '\n';
    return 1;
  }

  firstpick::Convolution layer{.n = 8, .c = 64, .k = 64, .in = {.h = 56, .w = 56}, .filter = {.h = 3, .w = 3}};
  layer.out = firstpick::OutputExtent(layer).value_or(firstpick::Extent{});
  layer.x.type = layer.w.type = layer.y.type = firstpick::DataType::kFp16;

  const absl::StatusOr<firstpick::Ranking> ranking = ranker->Rank(layer, {.max_workspace_bytes = 64 << 20});
  if (!ranking.ok()) {
    std::cerr << ranking.status() << '\n';
    return 1;
  }
  for (const firstpick::Solution& solution : *ranking) {
    std::cout << solution.solver->name << ": " << solution.time_ms << " ms, " << solution.workspace_bytes << " bytes\n";
  }
  return 0;
}
