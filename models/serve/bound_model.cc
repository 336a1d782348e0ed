#include "models/serve/bound_model.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "models/serve/attribution.h"
#include "models/serve/calibration.h"

namespace firstpick::models {
namespace {

// What is added, in quadrature and in logarithms of time, to each side of an interval that was calibrated elsewhere.
constexpr float kOtherPart = 0.2F;
constexpr float kOtherVersion = 0.15F;
constexpr float kPerStepBeyondData = 0.005F;
constexpr int kMostStepsBeyondData = 160;

// A model from another architecture is averaged with a few others, since the quirks of any one carry over poorly.
constexpr size_t kMostSecondOpinions = 2;
constexpr float kShareOfSecondOpinions = 0.3F;

// About twice the size, in one dimension.
constexpr int kStepsWellBeyondData = 16;

// Keeps a time positive and finite whatever a user's model file holds.
constexpr float kLargestLog = 70;
constexpr float kWidestSide = 8;

struct BoundSolver {
  SolverModel model;
  std::string borrowed_from;
  std::string provenance;
  float doubt_squared = 0;
  std::vector<SolverModel> second_opinions = {};
};

float Bounded(float log_time) { return log_time > -kLargestLog ? std::min(log_time, kLargestLog) : -kLargestLog; }

// As leaving each device out shows, MIOpen's times carry over well between the chips with MFMA units, and badly to
// others. Of other kernels there is only one device's data.
float OtherArchitecture(const Device& device, const Release& release) {
  if (release.library.empty()) return 0.7F;
  return device.Has(Feature::kMfma) ? 0.55F : 1.25F;
}

BoundSolver Bind(const Lent& lent, const Solver& solver, const Device& device, const Release& release) {
  BoundSolver bound{*lent.solver, {}, {}};
  const SolverModel& model = bound.model;
  const bool inherited = model.learned_on != lent.device->architecture;
  const std::string source = inherited ? model.learned_on : lent.device->DeviceName(device.units);
  if (model.learned_on != device.architecture || !lent.device->IsOf(device)) {
    bound.borrowed_from = source;
    const float doubt = model.learned_on == device.architecture ? kOtherPart : OtherArchitecture(device, release);
    bound.doubt_squared = doubt * doubt;
  }
  const bool versioned = !release.library.empty();
  if (versioned && model.version != release.version) bound.doubt_squared += kOtherVersion * kOtherVersion;

  bound.provenance = absl::StrFormat("%slearned from %s", bound.borrowed_from.empty() ? "" : "borrowed; ",
                                     Counted(model.measurements, "measurement", "measurements"));
  if (IsCalibration(*lent.device)) bound.provenance.insert(0, "calibrated on this machine; ");
  if (model.solver != solver.aliases.front()) absl::StrAppendFormat(&bound.provenance, " of %s", model.solver);
  absl::StrAppendFormat(&bound.provenance, " on %s", source);
  if (versioned) absl::StrAppendFormat(&bound.provenance, " with %s %s", release.library, FormatVersion(model.version));
  if (model.family_measurements > 0) {
    absl::StrAppendFormat(&bound.provenance, ", scaled by %s of its family on %s",
                          Counted(model.family_measurements, "measurement", "measurements"), lent.device->architecture);
  }
  return bound;
}

void AddSecondOpinions(std::span<const DeviceModel* const> nearest, const Solver& solver, BoundSolver& bound) {
  std::vector<std::string> heard = {bound.model.learned_on};
  for (size_t i = 0; i < nearest.size() && bound.second_opinions.size() < kMostSecondOpinions; ++i) {
    const SolverModel* const other = FindSolverModel(nearest.subspan(i, 1), solver).solver;
    if (other == nullptr || std::ranges::count(heard, other->learned_on) > 0) continue;
    absl::StrAppendFormat(&bound.provenance, "%s %s", heard.size() == 1 ? "; averaged with" : " and",
                          other->learned_on);
    heard.push_back(other->learned_on);
    bound.second_opinions.push_back(*other);
  }
}

// Orders the parts, and leaves out those that change nothing.
void Tidy(Drivers& drivers) {
  std::erase_if(drivers.costs_ms, [](const Drivers::Part& cost) { return cost.value == 0; });
  std::erase_if(drivers.factors, [](const Drivers::Part& factor) { return factor.value == 1; });
  std::ranges::stable_sort(drivers.costs_ms, std::greater(), &Drivers::Part::value);
  std::ranges::stable_sort(drivers.factors, std::greater(),
                           [](const Drivers::Part& factor) { return std::max(factor.value, 1 / factor.value); });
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

  Drivers DriversOf(const Problem& problem, uint32_t solver) const override {
    const std::optional<BoundSolver>& bound = solvers_[solver];
    if (!bound) return {};
    const Description description = Describe(problem, device_);
    const bool configured = bound->model.configuration.has_value();
    const Attribution parts = Attribute(bound->model, description);
    Drivers drivers{
        .costs_ms = {}, .factors = {}, .beyond_data = StepsBeyondData(*bound, description) > kStepsWellBeyondData};
    for (size_t i = 0; i < kTermCount; ++i) {
      drivers.costs_ms.push_back({std::string(configured ? ConfiguredTermName(i) : TermNames()[i]),
                                  parts.cost_shares[i] * std::exp(Bounded(parts.log_cost))});
    }
    for (size_t i = 0; i < kFeatureCount; ++i) {
      drivers.factors.push_back({std::string(configured ? ConfiguredFeatureName(i) : FeatureNames()[i]),
                                 std::exp(Bounded(parts.log_factors[i]))});
    }
    const float pull = PullOfSecondOpinions(*bound, description, LogTimeOf(bound->model, description));
    drivers.factors.push_back({std::string("other_architectures"), std::exp(pull)});
    Tidy(drivers);
    return drivers;
  }

 private:
  static int StepsBeyondData(const BoundSolver& bound, const Description& description) {
    return bound.model.types[description.type_class].domain.DistanceTo(description.features);
  }

  float LogTimeOf(const SolverModel& model, const Description& description) const {
    return Bounded(model.Predict(description, evaluate_).total());
  }

  float PullOfSecondOpinions(const BoundSolver& bound, const Description& description, float first_opinion) const {
    if (bound.second_opinions.empty()) return 0;
    float sum = 0;
    for (const SolverModel& other : bound.second_opinions) sum += LogTimeOf(other, description) - first_opinion;
    return kShareOfSecondOpinions * sum / static_cast<float>(bound.second_opinions.size());
  }

  Prediction PredictOne(const BoundSolver& bound, const Description& description) const {
    const SolverModel& model = bound.model;
    const float first_opinion = LogTimeOf(model, description);
    const float log_time = first_opinion + PullOfSecondOpinions(bound, description, first_opinion);
    const float scale =
        model.spread.blocks.empty() ? 1 : std::exp(Bounded(evaluate_(model.spread.blocks, description.features)));
    const int distance = StepsBeyondData(bound, description);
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
                                           const Release& release, std::span<const Solver> solvers,
                                           ForestEvaluator evaluate) {
  std::vector<std::optional<BoundSolver>> bound(solvers.size());
  for (size_t i = 0; i < solvers.size(); ++i) {
    const Lent lent = FindSolverModel(nearest, solvers[i]);
    if (lent.solver == nullptr) continue;
    if (!solvers[i].borrows_model && lent.solver->learned_on != device.architecture) continue;
    BoundSolver& one = bound[i].emplace(Bind(lent, solvers[i], device, release));
    if (lent.device->architecture != device.architecture) AddSecondOpinions(nearest, solvers[i], one);
  }
  return std::make_unique<const BoundModel>(device, std::move(bound), evaluate);
}

}  // namespace firstpick::models
