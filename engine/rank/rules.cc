#include "engine/rank/rules.h"

#include <algorithm>

namespace firstpick {

std::optional<uint32_t> FindSolver(std::span<const Solver> solvers, std::string_view name) {
  for (uint32_t index = 0; index < solvers.size(); ++index) {
    const std::vector<std::string>& aliases = solvers[index].aliases;
    if (std::ranges::find(aliases, name) != aliases.end()) return index;
  }
  return std::nullopt;
}

}  // namespace firstpick
