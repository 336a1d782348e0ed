// How sure a ranking is, and which of its solvers are worth timing. Both follow from the solutions' intervals alone.
// Give them the whole list that the limits allow: cutting it short does not make its pick any surer.
#pragma once

#include "engine/problem/solution.h"

namespace firstpick {

inline constexpr double kNearBest = 1.05;

// The chance that the first solution takes at most kNearBest times as long as the fastest; 0 for an empty list.
double PickConfidence(const Ranking& ranking);

// The first solution, and each other one whose timing is expected to shorten the best time found by 2% or more.
Ranking Shortlist(const Ranking& ranking);

}  // namespace firstpick
