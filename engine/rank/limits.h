// What the caller cannot accept. Limits only ever remove solutions; they change no time.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/problem/solution.h"

namespace firstpick {

enum class Limit : uint8_t { kMaxWorkspace, kDeterministic, kNoCompile, kExclude, kMeasuredOnly };
inline constexpr std::array<std::string_view, 5> kLimitNames = {"max-workspace", "deterministic", "no-compile",
                                                                "exclude", "measured-only"};

struct Limits {
  bool Forbids(Limit limit, const Solution& solution) const;
  bool Allows(const Solution& solution) const;
  bool RemovesAnything() const {
    return max_workspace_bytes || deterministic || no_compile || !excluded.empty() || measured_only;
  }

  std::optional<int64_t> max_workspace_bytes = std::nullopt;
  bool deterministic = false;
  bool no_compile = false;
  std::vector<std::string> excluded = {};  // present or former names, or labels of single configurations
  bool measured_only = false;
  size_t max_solutions = SIZE_MAX;
};

}  // namespace firstpick
