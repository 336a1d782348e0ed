#include "engine/rank/confidence.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace firstpick {
namespace {

// The logarithm of a rival's time over the pick's is taken to be logistic, since errors have long tails. This scale,
// per joint width, keeps the 80% points where the intervals have them.
constexpr double kScalePerWidth = 0.455;
// Two borrowed times are mostly wrong together, so this much of their doubt bears on their order.
constexpr double kShareOfBorrowedDoubt = 0.7;
// Up to this width the doubt is the solvers' own, as on another part of one architecture, and all of it counts.
constexpr double kWidthOfOwnDoubt = 0.4;
constexpr double kGainWorthTiming = 0.02;
// Under wide doubt nearly every rival promises that much, so it must also have about one chance in seven to win.
constexpr double kGainPerScale = 0.15;

// How a rival stands against the pick, in logarithms.
struct Contest {
  double lead = 0;   // the pick's
  double scale = 0;  // of the doubt about that; 0 between two measurements
};

bool IsBorrowedEstimate(const Solution& s) { return s.source == Source::kModel && s.borrowing != Borrowing::kNone; }

// Takes a list's rivals in order.
class Contests {
 public:
  explicit Contests(const Solution& pick)
      : pick_ms_(pick.time_ms),
        pick_side_(std::log(pick.time_high_ms / pick.time_ms)),
        pick_is_borrowed_(IsBorrowedEstimate(pick)),
        slowest_ms_(pick.time_ms) {}

  Contest Next(const Solution& rival) {
    // That a record omits a solver tells against it, so one that is held back counts as a tie with those before it.
    slowest_ms_ = std::max(slowest_ms_, rival.time_ms);
    const double rival_ms = rival.held_behind != nullptr ? slowest_ms_ : rival.time_ms;
    const double rival_side = std::log(rival_ms / rival.time_low_ms);
    double width = std::sqrt(pick_side_ * pick_side_ + rival_side * rival_side);
    if (pick_is_borrowed_ && IsBorrowedEstimate(rival)) {
      width = std::max(kShareOfBorrowedDoubt * width, std::min(width, kWidthOfOwnDoubt));
    }
    return {std::log(rival_ms / pick_ms_), kScalePerWidth * width};
  }

 private:
  double pick_ms_;
  double pick_side_;
  bool pick_is_borrowed_;
  double slowest_ms_;
};

std::span<const Solution> Rivals(const Ranking& ranking) { return {ranking.data() + 1, ranking.size() - 1}; }

}  // namespace

double PickConfidence(const Ranking& ranking) {
  if (ranking.empty()) return 0;
  Contests contests(ranking.front());
  double odds_against = 0;
  for (const Solution& rival : Rivals(ranking)) {
    const auto [lead, scale] = contests.Next(rival);
    if (scale > 0) odds_against += std::exp(-(lead + std::log(kNearBest)) / scale);
  }
  return 1 / (1 + odds_against);
}

bool IsConfident(std::span<const Solution> solutions, const Device& /*device*/) {
  if (solutions.size() < 2) return !solutions.empty();
  const Solution& pick = solutions.front();
  if (pick.source == Source::kRule || pick.borrowing == Borrowing::kOtherArchitecture) return false;
  return std::ranges::all_of(solutions.subspan(1), [&](const Solution& rival) {
    return pick.time_high_ms < rival.time_ms && pick.time_ms < rival.time_low_ms;
  });
}

Ranking Shortlist(const Ranking& ranking) {
  if (ranking.empty()) return {};
  Contests contests(ranking.front());
  Ranking shortlist = {ranking.front()};
  double gained = 0;  // a later rival must beat the best of the list so far
  for (const Solution& rival : Rivals(ranking)) {
    const auto [lead, scale] = contests.Next(rival);
    const double gain = scale > 0 ? scale * std::log1p(std::exp(-(lead + gained) / scale)) : 0;
    if (gain < std::max(kGainWorthTiming, kGainPerScale * scale)) continue;
    shortlist.push_back(rival);
    gained += gain;
  }
  return shortlist;
}

}  // namespace firstpick
