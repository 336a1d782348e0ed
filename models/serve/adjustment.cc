#include "models/serve/adjustment.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace firstpick::models {
namespace {

constexpr float kLargestShift = 8;
// With this many measurements of its own, a solver's time no longer counts as borrowed.
constexpr size_t kMeasurementsOfItsOwn = 8;

}  // namespace

AdjustedModel::AdjustedModel(std::unique_ptr<const TimeModel> base, Device device, const Rules& rules,
                             Adjustment adjustment, std::string origin)
    : base_(std::move(base)),
      device_(std::move(device)),
      rules_(rules),
      solvers_(rules.solvers()),
      adjustment_(std::move(adjustment)),
      origin_(std::move(origin)) {
  adjustment_.solvers.resize(solvers_.size());
}

Prediction AdjustedModel::ByRule(const Problem& problem, uint32_t solver) const {
  return RulesGuess(rules_.EstimateMs(problem, solver));
}

Prediction AdjustedModel::Unadjusted(const Problem& problem, uint32_t solver) const {
  Prediction prediction;
  if (base_ != nullptr) base_->Predict(problem, std::array{Candidate{solver}}, {&prediction, 1});
  return prediction.time_ms > 0 ? prediction : ByRule(problem, solver);
}

float AdjustedModel::ShiftOf(const Trial& trial) const {
  float pull = 0;
  for (uint32_t solver = 0; solver < solvers_.size(); ++solver) {
    const SolverAdjustment& other = adjustment_.solvers[solver];
    if (other.points.empty() || solvers_[solver].algorithm != trial.algorithm) continue;
    pull += Kinship(trial.solver, solver) * WeighedLikeness(other.points, other.weights, trial.point);
  }
  return std::clamp(adjustment_.offset + trial.amplitude * pull, -kLargestShift, kLargestShift);
}

void AdjustedModel::Predict(const Problem& problem, std::span<const Candidate> candidates,
                            std::span<Prediction> predictions) const {
  std::ranges::fill(predictions, Prediction());
  if (base_ != nullptr) base_->Predict(problem, candidates, predictions);
  const Trials trials(problem, device_, rules_);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const uint32_t solver = candidates[i].solver;
    const SolverAdjustment& own = adjustment_.solvers[solver];
    Prediction& p = predictions[i];
    if (p.time_ms <= 0 && own.points.empty()) continue;
    if (p.time_ms <= 0) p = ByRule(problem, solver);
    const double time = p.time_ms * std::exp(ShiftOf(trials.Of(solver, p)));
    const bool has_own = own.points.size() >= kMeasurementsOfItsOwn;
    p = {time, time * std::pow(p.low_ms / p.time_ms, own.narrowing),
         time * std::pow(p.high_ms / p.time_ms, own.narrowing), has_own ? "" : p.borrowed_from,
         has_own ? Borrowing::kNone : p.borrowing};
  }
}

std::string AdjustedModel::Provenance(uint32_t solver) const {
  const std::string base = base_ != nullptr ? base_->Provenance(solver) : "";
  const int64_t measurements = std::ssize(adjustment_.solvers[solver].points);
  if (base.empty() && measurements == 0) return "";
  return absl::StrFormat("%s with %s of this solver; before that, %s", origin_,
                         Counted(measurements, "measurement", "measurements"),
                         base.empty() ? "its rule's estimate" : base);
}

Drivers AdjustedModel::DriversOf(const Problem& problem, uint32_t solver) const {
  Drivers drivers = base_ != nullptr ? base_->DriversOf(problem, solver) : Drivers();
  if (drivers.costs_ms.empty()) return drivers;
  Prediction adjusted;
  Predict(problem, std::array{Candidate{solver}}, {&adjusted, 1});
  drivers.factors.insert(drivers.factors.begin(),
                         {"calibration", adjusted.time_ms / Unadjusted(problem, solver).time_ms});
  return drivers;
}

}  // namespace firstpick::models
