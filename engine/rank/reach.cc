#include "engine/rank/reach.h"

#include <algorithm>

namespace firstpick {
namespace {

// Times up to this much above the bound are bent towards it. A hard bound would make ties.
constexpr double kBend = 1.2;

}  // namespace

ProblemReach::ProblemReach(const Reach& reach, const Problem& problem, const Device& device) : reach_(reach) {
  arithmetic_ms_ = 1000 * NeededFlops(problem) / device.MatrixFlops(problem);
  if (reach.bandwidth > 0) memory_ms_ = 1000 * NeededBytes(problem) / (reach.bandwidth * device.bandwidth);
  if (const auto* const p = std::get_if<Convolution>(&problem)) taps_ = static_cast<double>(p->filter.volume());
}

Prediction ProblemReach::Bound(const Prediction& prediction, Algorithm algorithm) const {
  double share = reach_.arithmetic[static_cast<size_t>(algorithm)];
  // A filter of one tap leaves no arithmetic to save.
  if (taps_ == 1 && share > 1) share = reach_.arithmetic[static_cast<size_t>(Algorithm::kGemm)];
  const double least_ms = std::max(share > 0 ? arithmetic_ms_ / share : 0, memory_ms_);
  if (prediction.low_ms >= kBend * least_ms) return prediction;
  const auto bent = [&](double time_ms) {
    const double ratio = time_ms / (kBend * least_ms);
    const double cube = ratio * ratio * ratio;
    return ratio < 1 ? least_ms * (1 + (kBend - 1) * cube * cube) : time_ms;
  };
  const double time = bent(prediction.time_ms);
  return {time, bent(prediction.low_ms), prediction.high_ms * (time / prediction.time_ms), prediction.borrowed_from,
          prediction.borrowing};
}

}  // namespace firstpick
