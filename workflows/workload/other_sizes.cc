#include "workflows/workload/other_sizes.h"

#include <algorithm>
#include <set>

#include "engine/base/checked.h"
#include "engine/miopen/key.h"

namespace firstpick::workload {
namespace {

// 0, which is no valid size, if it overflows.
int64_t Scaled(int64_t value, int64_t from, int64_t to) {
  return CeilDiv(CheckedProduct({value, to}).value_or(0), from);
}

// Each padding that is the same on every axis, as frameworks have it. MIOpen never looks up the wrong ones.
void AddOutputPaddings(Log& log) {
  constexpr int64_t kMostPadding = 7;
  std::set<std::string> keys;
  for (const LoggedProblem& logged : log.problems) keys.insert(FormatKey(logged.problem));
  for (size_t i = 0, count = log.problems.size(); i < count; ++i) {
    if (!log.problems[i].lacks_output_padding) continue;
    const auto bare = std::get<Convolution>(log.problems[i].problem);
    for (int64_t padding = 1; padding <= kMostPadding; ++padding) {
      Convolution p = bare;
      for (const auto axis : {&Extent::d, &Extent::h, &Extent::w}) p.in.*axis += padding < p.stride.*axis ? padding : 0;
      if (Validate(p).ok() && keys.insert(FormatKey(p)).second) log.problems.push_back({.problem = p, .finds = 1});
    }
  }
}

}  // namespace

void AddOtherSizes(Log& log, std::span<const Extent> sizes, std::span<const int64_t> batches) {
  AddOutputPaddings(log);
  if (sizes.empty() && batches.empty()) return;
  std::vector<Convolution> layers;
  std::set<std::string> keys;
  for (const LoggedProblem& logged : log.problems) {
    keys.insert(FormatKey(logged.problem));
    if (const auto* const p = std::get_if<Convolution>(&logged.problem)) layers.push_back(*p);
  }
  if (layers.empty()) return;
  const Extent largest = std::ranges::max(layers, {}, [](const Convolution& p) { return p.in.h * p.in.w; }).in;
  const int64_t smallest = std::ranges::min(layers, {}, &Convolution::n).n;
  std::vector<Extent> all_sizes(sizes.begin(), sizes.end());
  all_sizes.push_back(largest);
  std::vector<int64_t> all_batches(batches.begin(), batches.end());
  all_batches.push_back(smallest);

  for (const Extent size : all_sizes) {
    for (const int64_t batch : all_batches) {
      for (Convolution p : layers) {
        p.n = Scaled(p.n, smallest, batch);
        // A pooled image has one pixel at any size.
        if (p.in.h > 1) p.in.h = Scaled(p.in.h, largest.h, size.h);
        if (p.in.w > 1) p.in.w = Scaled(p.in.w, largest.w, size.w);
        p.out = OutputExtent(p).value_or(Extent{0, 0, 0});
        if (!Validate(p).ok()) continue;
        const Problem problem = Canonical(p);
        if (keys.insert(FormatKey(problem)).second) log.problems.push_back({.problem = problem, .finds = 1});
      }
    }
  }
}

}  // namespace firstpick::workload
