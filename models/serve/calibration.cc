#include "models/serve/calibration.h"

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

CalibratedModel::CalibratedModel(std::unique_ptr<const TimeModel> base, Device device, const Rules& rules,
                                 Calibration calibration)
    : base_(std::move(base)),
      device_(std::move(device)),
      rules_(rules),
      solvers_(rules.solvers()),
      calibration_(std::move(calibration)) {
  calibration_.solvers.resize(solvers_.size());
}

Prediction CalibratedModel::ByRule(const Problem& problem, uint32_t solver) const {
  return RulesGuess(rules_.EstimateMs(problem, solver));
}

Prediction CalibratedModel::Uncalibrated(const Problem& problem, uint32_t solver) const {
  Prediction prediction;
  if (base_ != nullptr) base_->Predict(problem, std::array{Candidate{solver}}, {&prediction, 1});
  return prediction.time_ms > 0 ? prediction : ByRule(problem, solver);
}

float CalibratedModel::ShiftOf(const Trial& trial) const {
  float pull = 0;
  for (uint32_t solver = 0; solver < solvers_.size(); ++solver) {
    const SolverCalibration& other = calibration_.solvers[solver];
    if (other.points.empty() || solvers_[solver].algorithm != trial.algorithm) continue;
    pull += WeighedCorrelation(trial, solver, other.points, other.weights);
  }
  return std::clamp(calibration_.offset + trial.amplitude * pull, -kLargestShift, kLargestShift);
}

void CalibratedModel::Predict(const Problem& problem, std::span<const Candidate> candidates,
                              std::span<Prediction> predictions) const {
  std::ranges::fill(predictions, Prediction());
  if (base_ != nullptr) base_->Predict(problem, candidates, predictions);
  const Trials trials(problem, device_, rules_);
  for (size_t i = 0; i < candidates.size(); ++i) {
    const uint32_t solver = candidates[i].solver;
    const SolverCalibration& own = calibration_.solvers[solver];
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

std::string CalibratedModel::Provenance(uint32_t solver) const {
  const std::string base = base_ != nullptr ? base_->Provenance(solver) : "";
  const int64_t measurements = std::ssize(calibration_.solvers[solver].points);
  if (base.empty() && measurements == 0) return "";
  return absl::StrFormat("calibrated on this machine with %s of this solver; before that, %s",
                         Counted(measurements, "measurement", "measurements"),
                         base.empty() ? "its rule's estimate" : base);
}

Drivers CalibratedModel::DriversOf(const Problem& problem, uint32_t solver) const {
  Drivers drivers = base_ != nullptr ? base_->DriversOf(problem, solver) : Drivers();
  if (drivers.costs_ms.empty()) return drivers;
  Prediction calibrated;
  Predict(problem, std::array{Candidate{solver}}, {&calibrated, 1});
  drivers.factors.insert(drivers.factors.begin(),
                         {"calibration", calibrated.time_ms / Uncalibrated(problem, solver).time_ms});
  return drivers;
}

}  // namespace firstpick::models
