// The configuration of a tunable solver, and where it comes from.
#pragma once

#include <string_view>

#include "absl/container/inlined_vector.h"
#include "engine/problem/solution.h"

namespace firstpick {

struct Config {
  std::string_view text = {};  // as a perf-db spells it; empty if there is none
  Source source = Source::kModel;
};

using Configs = absl::InlinedVector<Config, 12>;

}  // namespace firstpick
