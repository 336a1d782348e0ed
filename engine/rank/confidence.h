// How sure a ranking is, and which of its solvers are worth timing. Both follow from the solutions' intervals.
// Give them the whole list that the limits allow: cutting it short does not make its pick any surer.
#pragma once

#include <span>

#include "engine/device/device.h"
#include "engine/problem/solution.h"

namespace firstpick {

inline constexpr double kNearBest = 1.05;

// The chance that the first solution takes at most kNearBest times as long as the fastest; 0 for an empty list.
double PickConfidence(const Ranking& ranking);

// Whether the pick can be used without timing it, which is all that "confident" means in firstpick. It has no rival;
// or it rests on this architecture's data, and neither its interval nor a rival's reaches the other's time.
bool IsConfident(std::span<const Solution> solutions, const Device& device);

// The first solution, and each other one whose timing is expected to shorten the best time found by 2% or more, and
// that has about one chance in seven to do so at all.
Ranking Shortlist(const Ranking& ranking);

}  // namespace firstpick
