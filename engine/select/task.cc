#include "engine/select/task.h"

#include <algorithm>
#include <cmath>

#include "engine/base/real_text.h"

namespace firstpick::select {
namespace {

constexpr double kOtherBuild = 0.5;
constexpr double kOtherVariant = 3;
constexpr int kExactDigits = 15;

double Doublings(const std::vector<int64_t>& sizes, size_t i) {
  return i < sizes.size() ? std::log2(1 + std::abs(static_cast<double>(sizes[i]))) : 0;
}

}  // namespace

std::string LabelOf(const Candidate& candidate) {
  std::string label = candidate.name;
  const char* separator = label.empty() ? "" : ":";
  for (const auto& [name, value] : candidate.parameters) {
    label += separator + name + '=' + FormatReal(value, kExactDigits);
    separator = ",";
  }
  return label;
}

double Distance(const Task& a, const Task& b) {
  double distance = (a.build != b.build ? kOtherBuild : 0) + (a.variant != b.variant ? kOtherVariant : 0);
  for (size_t i = 0; i < std::max(a.sizes.size(), b.sizes.size()); ++i) {
    distance += std::abs(Doublings(a.sizes, i) - Doublings(b.sizes, i));
  }
  return distance;
}

}  // namespace firstpick::select
