// One way in which the live library can run a problem.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/problem/solution.h"

namespace firstpick::dispatch {

struct Offer {
  // What the Store calls it.
  std::string Label() const { return config.empty() ? solver : solver + ' ' + config; }
  bool IsNaive() const { return solver.starts_with("ConvDirectNaive"); }

  std::string solver;
  int64_t id = 0;
  Algorithm algorithm = Algorithm::kDirect;
  int64_t workspace_bytes = 0;
  double time_ms = 0;
  bool recorded = false;    // MIOpen's own databases have that time
  std::string config = {};  // a predicted one, in the place of MIOpen's default

  // The rest bears only on the choice, and is not written down.
  double spread = 1;           // as in select::Estimate
  bool needs_compile = false;  // for each problem
  bool confirmed = true;       // or else it takes a thorough survey to tell whether it applies
  bool timed_before = false;   // these two are from the folder that earlier releases kept
  bool failed_before = false;
};

using Offers = std::vector<Offer>;

// With the solution's own workspace.
Offer OfferOf(const Solution& solution);

// On one line. Text that was not made so gives no offers.
std::string FormatOffers(const Offers& offers);
Offers ParseOffers(std::string_view text);

}  // namespace firstpick::dispatch
