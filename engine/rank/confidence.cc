#include "engine/rank/confidence.h"

#include <cmath>
#include <span>

namespace firstpick {
namespace {

// The logarithm of a rival's time over the pick's is taken to be logistic, since errors have long tails. This scale,
// per joint width, keeps the 80% points where the intervals have them.
constexpr double kScalePerWidth = 0.455;
constexpr double kGainWorthTiming = 0.02;

std::span<const Solution> Rivals(const Ranking& ranking) { return {ranking.data() + 1, ranking.size() - 1}; }

double Lead(const Solution& pick, const Solution& rival) { return std::log(rival.time_ms / pick.time_ms); }

// Of the sides of the two intervals that face each other; 0 between two measurements.
double JointWidth(double pick_side, const Solution& rival) {
  const double rival_side = std::log(rival.time_ms / rival.time_low_ms);
  return std::sqrt(pick_side * pick_side + rival_side * rival_side);
}

double SlowSide(const Solution& pick) { return std::log(pick.time_high_ms / pick.time_ms); }

}  // namespace

double PickConfidence(const Ranking& ranking) {
  if (ranking.empty()) return 0;
  const Solution& pick = ranking.front();
  const double pick_side = SlowSide(pick);
  double odds_against = 0;
  for (const Solution& rival : Rivals(ranking)) {
    const double scale = kScalePerWidth * JointWidth(pick_side, rival);
    if (scale > 0) odds_against += std::exp(-(Lead(pick, rival) + std::log(kNearBest)) / scale);
  }
  return 1 / (1 + odds_against);
}

Ranking Shortlist(const Ranking& ranking) {
  if (ranking.empty()) return {};
  const Solution& pick = ranking.front();
  const double pick_side = SlowSide(pick);
  Ranking shortlist = {pick};
  double gained = 0;  // a later rival must beat the best of the list so far
  for (const Solution& rival : Rivals(ranking)) {
    const double scale = kScalePerWidth * JointWidth(pick_side, rival);
    const double gain = scale > 0 ? scale * std::log1p(std::exp(-(Lead(pick, rival) + gained) / scale)) : 0;
    if (gain < kGainWorthTiming) continue;
    shortlist.push_back(rival);
    gained += gain;
  }
  return shortlist;
}

}  // namespace firstpick
