#include "engine/select/schedule.h"

#include <algorithm>

namespace firstpick::select {
namespace {

constexpr double kTimesRepaid = 5;
constexpr double kNearlyAsFast = 1.2;
constexpr int64_t kCallsBeforeSecondLook = 256;
constexpr double kNever = 1e15;
// A longer run might also trip the driver's watchdog.
constexpr double kLongestTrialMs = 1000;

// A pick that is slower than its estimate brings the rivals forward. One that is faster does not put them off, since
// their estimates may all be too high.
double Slowness(const Selector& selector, size_t candidate, size_t pick) {
  const Standing &rival = selector.standings()[candidate], &leader = selector.standings()[pick];
  if (rival.samples > 0 && leader.samples > 0) return rival.time_ms / leader.time_ms;
  const auto &its = selector.candidates()[candidate].estimate, &picks = selector.candidates()[pick].estimate;
  return its && picks ? its->time_ms / std::max(picks->time_ms, leader.samples > 0 ? leader.time_ms : 0) : 1;
}

double CallsToWait(const Selector& selector, size_t candidate) {
  const size_t pick = *selector.Pick();
  const double slowness = Slowness(selector, candidate, pick);
  const std::optional<Estimate>& estimate = selector.candidates()[candidate].estimate;
  if (candidate == pick || !estimate || selector.standings()[candidate].samples > 0) {
    return kCallsPerRunOfTrial * (slowness - kNearlyAsFast);
  }
  const double repaid = kTimesRepaid / ExpectedGain(1 / slowness, estimate->spread);
  return 2 * slowness * std::min<double>(repaid, kCallsPerRunOfTrial) - kCallsBeforeTrials;
}

}  // namespace

std::vector<Candidate> InOrderAndAllTimed(std::vector<Candidate> ranked) {
  double first_ms = 0, time_ms = 0;
  for (Candidate& candidate : ranked) {
    if (!candidate.estimate) continue;
    time_ms = candidate.estimate->time_ms = std::max(time_ms, candidate.estimate->time_ms);
    if (first_ms == 0) first_ms = time_ms;
    candidate.is_default = time_ms <= std::max(kLongestTrialMs, 2 * first_ms);
  }
  return ranked;
}

std::vector<DueTrial> Schedule(const Selector& selector) {
  std::vector<DueTrial> schedule;
  const auto add = [&](size_t candidate, int64_t least_calls) {
    const double wait = CallsToWait(selector, candidate);
    schedule.push_back({candidate, least_calls + static_cast<int64_t>(wait > 0 ? std::min(wait, kNever) : 0)});
  };
  for (const size_t candidate : selector.Trials()) add(candidate, kCallsBeforeTrials);
  for (const size_t candidate : selector.Order()) {
    const size_t samples = selector.standings()[candidate].samples;
    const bool is_thin = samples == 1 || (samples == 2 && candidate == selector.Pick());
    if (is_thin && std::ranges::count(selector.Trials(), candidate) == 0) {
      add(candidate, kCallsBeforeSecondLook);
    }
  }
  std::ranges::stable_sort(schedule, {}, &DueTrial::calls);
  return schedule;
}

}  // namespace firstpick::select
