#include "engine/dispatch/offer.h"

#include "absl/strings/str_format.h"
#include "engine/base/real_text.h"
#include "engine/base/text.h"
#include "engine/rank/selection.h"

namespace firstpick::dispatch {

Offer OfferOf(const Solution& solution) {
  const Solver& solver = *solution.solver;
  return {.solver = solver.Label(),
          .id = solver.id,
          .algorithm = solver.algorithm,
          .workspace_bytes = solution.workspace_bytes,
          .time_ms = solution.time_ms,
          .recorded = IsMeasured(solution.source) && solution.borrowing == Borrowing::kNone,
          .spread = EstimateOf(solution).value_or(select::Estimate{0, 1}).spread,
          .needs_compile = solver.needs_compile};
}

std::string FormatOffers(const Offers& offers) {
  std::string text;
  for (const Offer& o : offers) {
    absl::StrAppendFormat(&text, "%d %s %d %s %d %s;", o.id, std::string(NameOf(o.algorithm)), o.workspace_bytes,
                          FormatReal(o.time_ms, 3), o.recorded, o.Label());
  }
  return text;
}

Offers ParseOffers(std::string_view text) {
  Offers offers;
  while (!text.empty()) {
    std::string_view fields = TakeUntil(text, ';');
    const auto id = ParseNumber<int64_t>(TakeUntil(fields, ' '));
    const auto algorithm = ParseEnum<Algorithm>(kAlgorithmNames, TakeUntil(fields, ' '));
    const auto bytes = ParseNumber<int64_t>(TakeUntil(fields, ' '));
    const auto time_ms = ParseNumber<double>(TakeUntil(fields, ' '));
    const bool recorded = TakeUntil(fields, ' ') == "1";
    const std::string solver(TakeUntil(fields, ' '));
    if (!id || !algorithm || !bytes || !time_ms || solver.empty()) return {};
    offers.push_back({solver, *id, *algorithm, *bytes, *time_ms, recorded, std::string(fields)});
  }
  return offers;
}

}  // namespace firstpick::dispatch
