#include "models/bound_model.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace firstpick::models {
namespace {

// What is added, in quadrature and in logarithms of time, to each side of an interval that was calibrated elsewhere.
constexpr float kOtherArchitecture = 0.7F;
constexpr float kOtherPart = 0.2F;
constexpr float kOtherVersion = 0.15F;
constexpr float kPerStepBeyondData = 0.005F;
constexpr int kMostStepsBeyondData = 160;

// Keeps a time positive and finite whatever a user's model file holds.
constexpr float kLargestLog = 70;
constexpr float kWidestSide = 8;

struct BoundSolver {
  SolverModel model;
  std::string borrowed_from;
  std::string provenance;
  float doubt_squared = 0;
};

float Bounded(float log_time) { return log_time > -kLargestLog ? std::min(log_time, kLargestLog) : -kLargestLog; }

BoundSolver Bind(const Lent& lent, const Solver& solver, const Device& device, Version version) {
  BoundSolver bound{*lent.solver, {}, {}};
  const SolverModel& model = bound.model;
  const bool inherited = model.learned_on != lent.device->architecture;
  const std::string source = inherited ? model.learned_on : lent.device->DeviceName(device.units);
  if (model.learned_on != device.architecture || !lent.device->IsOf(device)) {
    bound.borrowed_from = source;
    const float doubt = model.learned_on != device.architecture ? kOtherArchitecture : kOtherPart;
    bound.doubt_squared = doubt * doubt;
  }
  const bool versioned = lent.device->catalog == "miopen";
  if (versioned && model.version != version) bound.doubt_squared += kOtherVersion * kOtherVersion;

  bound.provenance = absl::StrFormat("%slearned from %s", bound.borrowed_from.empty() ? "" : "borrowed; ",
                                     Counted(model.measurements, "measurement", "measurements"));
  if (model.solver != solver.aliases.front()) absl::StrAppendFormat(&bound.provenance, " of %s", model.solver);
  absl::StrAppendFormat(&bound.provenance, " on %s", source);
  if (versioned) absl::StrAppendFormat(&bound.provenance, " with MIOpen %s", FormatVersion(model.version));
  return bound;
}

class BoundModel final : public TimeModel {
 public:
  BoundModel(Device device, std::vector<std::optional<BoundSolver>> solvers, ForestEvaluator evaluate)
      : device_(std::move(device)), solvers_(std::move(solvers)), evaluate_(evaluate) {}

  void Predict(const Problem& problem, std::span<const Candidate> candidates,
               std::span<Prediction> predictions) const override {
    const Description description = Describe(problem, device_);
    for (size_t i = 0; i < candidates.size(); ++i) {
      const std::optional<BoundSolver>& bound = solvers_[candidates[i].solver];
      predictions[i] = bound ? PredictOne(*bound, description) : Prediction{};
    }
  }

  std::string Provenance(uint32_t solver) const override {
    const std::optional<BoundSolver>& bound = solvers_[solver];
    return bound ? bound->provenance : "";
  }

 private:
  Prediction PredictOne(const BoundSolver& bound, const Description& description) const {
    const SolverModel& model = bound.model;
    const float log_time = Bounded(model.Predict(description, evaluate_).total());
    const float scale =
        model.spread.blocks.empty() ? 1 : std::exp(Bounded(evaluate_(model.spread.blocks, description.features)));
    const int distance = model.types[description.type_class].domain.DistanceTo(description.features);
    const float beyond = kPerStepBeyondData * static_cast<float>(std::min(distance, kMostStepsBeyondData));
    const auto side = [&](float calibrated) {
      const float own = std::min(std::abs(calibrated) * scale, kWidestSide);
      return std::min(std::sqrt(own * own + bound.doubt_squared + beyond * beyond), kWidestSide);
    };
    return {std::exp(log_time), std::exp(log_time - side(model.low)), std::exp(log_time + side(model.high)),
            bound.borrowed_from};
  }

  Device device_;
  std::vector<std::optional<BoundSolver>> solvers_;
  ForestEvaluator evaluate_;
};

}  // namespace

Lent FindSolverModel(std::span<const DeviceModel* const> nearest, const Solver& solver) {
  for (const DeviceModel* const device : nearest) {
    for (const std::string& name : solver.aliases) {
      if (const SolverModel* const found = device->Find(name)) return {device, found};
    }
    if (const SolverModel* const found = solver.timed_as.empty() ? nullptr : device->Find(solver.timed_as)) {
      return {device, found};
    }
  }
  return {};
}

std::unique_ptr<const TimeModel> BindModel(std::span<const DeviceModel* const> nearest, const Device& device,
                                           Version version, std::span<const Solver> solvers, ForestEvaluator evaluate) {
  std::vector<std::optional<BoundSolver>> bound(solvers.size());
  for (size_t i = 0; i < solvers.size(); ++i) {
    if (const Lent lent = FindSolverModel(nearest, solvers[i]); lent.solver != nullptr) {
      bound[i] = Bind(lent, solvers[i], device, version);
    }
  }
  return std::make_unique<const BoundModel>(device, std::move(bound), evaluate);
}

}  // namespace firstpick::models
