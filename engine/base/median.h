#pragma once

#include <algorithm>
#include <vector>

namespace firstpick {

// Of an even number of values, the mean of the middle two. There must be at least one.
template <typename Real>
Real Median(std::vector<Real> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

}  // namespace firstpick
