// Solutions and near misses in plain words, for `explain` and the pages alike.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workflows/workload/changes.h"

namespace firstpick::output {

// "measured", "estimated" or "borrowed"
std::string_view BasisOf(const Solution& solution);
// "borrowed from gfx942:304", "estimated by the model"
std::string DescribeBasis(const Solution& solution);
// "17.1 us to 44.7 us", or nothing for a measurement.
std::string DescribeInterval(const Solution& solution);

// "padded GEMM sizes (50257 to 50304)"
std::string DescribeChange(const Problem& problem, const workload::Change& change);

// A sentence for each change that lets in a solver which the problem has not, the fastest first.
std::vector<std::string> ListNearMisses(const Problem& problem, const std::optional<Solution>& now,
                                        const Ranker& ranker, const Limits& limits);

}  // namespace firstpick::output
