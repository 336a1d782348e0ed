// When a program that is kept waiting by each trial has called a task often enough to repay one. A task that is
// called only a few times is never timed. A rival is timed once its expected gain would have paid for that several
// times over, and at the latest when the trial is a small share of all calls, since estimates can be far out.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/select/selector.h"

namespace firstpick::select {

inline constexpr int64_t kCallsBeforeTrials = 8;
inline constexpr int64_t kCallsPerRunOfTrial = 250;  // for each time that it is as slow as the pick

// Within this many calls, the rivals fall due that are thought up to `slowness` times as slow as the pick. The first
// sample takes two runs, since one loads the kernels.
constexpr int64_t CallsUntilTimed(int64_t slowness) { return kCallsBeforeTrials + 2 * kCallsPerRunOfTrial * slowness; }

// For a list that is ranked, the best first, by more than its estimates. The Selector then starts from that order, and
// in the end times every candidate whose run would not hold the program up.
std::vector<Candidate> InOrderAndAllTimed(std::vector<Candidate> ranked);

struct DueTrial {
  size_t candidate = 0;
  int64_t calls = 0;  // of the task, after which it is due
};

// The Selector's trials, the earliest first. After those comes a second sample of each candidate that was dismissed on
// one, since the machine may have been busy just then, and a third if it then wins.
std::vector<DueTrial> Schedule(const Selector& selector);

}  // namespace firstpick::select
