#include "models/serve/bound_model.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "models/serve/attribution.h"
#include "models/serve/configuration_group.h"

namespace firstpick::models {
namespace {

// What is added, in quadrature and in logarithms of time, to each side of an interval that was calibrated elsewhere.
constexpr float kOtherPart = 0.2F;
constexpr float kOtherVersion = 0.15F;
constexpr float kPerStepBeyondData = 0.005F;
constexpr int kMostStepsBeyondData = 160;

// The quirks of any one architecture carry over poorly. So its model goes this far towards that of the next, and then
// towards the rule's estimate, which has no device's quirks.
constexpr float kShareOfSecondOpinion = 0.3F;
constexpr float kShareOfRule = 0.25F;

// About twice the size, in one dimension.
constexpr int kStepsWellBeyondData = 16;

// Keeps a time positive and finite whatever a user's model file holds.
constexpr float kLargestLog = 70;
constexpr float kWidestSide = 8;

// Fewer configurations than this are predicted sooner one by one.
constexpr size_t kFewestTogether = 32;

struct BoundSolver {
  SolverModel model;
  std::string borrowed_from;
  std::string provenance;
  Borrowing borrowing = Borrowing::kNone;
  float doubt_squared = 0;
  std::optional<SolverModel> second_opinion = std::nullopt;
  bool heeds_rule = false;
};

// Solvers that follow each other in the list.
struct BoundGroup {
  size_t start, end;
  ConfigurationGroup members;
};

std::vector<BoundGroup> BindGroups(std::span<const std::optional<BoundSolver>> solvers) {
  const auto joins = [](const std::optional<BoundSolver>& s, const std::optional<BoundSolver>& first) {
    return s && first && !s->second_opinion && !s->heeds_rule && s->doubt_squared == first->doubt_squared &&
           s->borrowed_from == first->borrowed_from && DifferOnlyInConfiguration(s->model, first->model);
  };
  std::vector<BoundGroup> groups;
  for (size_t start = 0; start < solvers.size();) {
    std::vector<const SolverModel*> members;
    for (const std::optional<BoundSolver>& solver : solvers.subspan(start)) {
      if (members.size() == kMostRows || !solver || !joins(solver, solvers[start])) break;
      members.push_back(&solver->model);
    }
    if (members.size() >= kFewestTogether)
      groups.push_back({start, start + members.size(), ConfigurationGroup(members)});
    start += std::max<size_t>(members.size(), 1);
  }
  return groups;
}

float Bounded(float log_time) { return log_time > -kLargestLog ? std::min(log_time, kLargestLog) : -kLargestLog; }

// As leaving each device out shows, MIOpen's times carry over well between the chips with MFMA units, and badly to
// others. Of other kernels there is only one device's data.
float OtherArchitecture(const Device& device, const Release& release) {
  if (release.library.empty()) return 0.7F;
  return device.Has(Feature::kMfma) ? 0.55F : 1;
}

BoundSolver Bind(const Lent& lent, const Solver& solver, const Device& device, const Release& release) {
  BoundSolver bound{*lent.solver, {}, {}};
  const SolverModel& model = bound.model;
  const bool inherited = model.learned_on != lent.device->architecture;
  const std::string source = inherited ? model.learned_on : lent.device->DeviceName(device.units);
  if (model.learned_on != device.architecture || !lent.device->IsOf(device)) {
    bound.borrowed_from = source;
    bound.borrowing = model.learned_on == device.architecture ? Borrowing::kOtherPart : Borrowing::kOtherArchitecture;
    const float doubt = bound.borrowing == Borrowing::kOtherPart ? kOtherPart : OtherArchitecture(device, release);
    bound.doubt_squared = doubt * doubt;
  }
  const bool versioned = !release.library.empty();
  if (versioned && model.version != release.version) bound.doubt_squared += kOtherVersion * kOtherVersion;

  bound.provenance = absl::StrFormat("%slearned from %s", bound.borrowed_from.empty() ? "" : "borrowed; ",
                                     Counted(model.measurements, "measurement", "measurements"));
  if (lent.device->credit.starts_with(kCalibrationCredit)) bound.provenance.insert(0, "calibrated on this machine; ");
  if (model.solver != solver.aliases.front()) absl::StrAppendFormat(&bound.provenance, " of %s", model.solver);
  absl::StrAppendFormat(&bound.provenance, " on %s", source);
  if (versioned) absl::StrAppendFormat(&bound.provenance, " with %s %s", release.library, FormatVersion(model.version));
  if (model.family_measurements > 0) {
    absl::StrAppendFormat(&bound.provenance, ", scaled by %s of its family on %s",
                          Counted(model.family_measurements, "measurement", "measurements"), lent.device->architecture);
  }
  return bound;
}

void AddSecondOpinion(std::span<const DeviceModel* const> nearest, const Solver& solver, BoundSolver& bound) {
  for (size_t i = 0; i < nearest.size(); ++i) {
    const SolverModel* const other = FindSolverModel(nearest.subspan(i, 1), solver).solver;
    if (other == nullptr || other->learned_on == bound.model.learned_on) continue;
    absl::StrAppendFormat(&bound.provenance, "; averaged with %s", other->learned_on);
    bound.second_opinion = *other;
    return;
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

// In logarithms of time.
struct Opinions {
  float Total() const { return first + pull_of_second + pull_of_rule; }

  float first = 0;
  float pull_of_second = 0;
  float pull_of_rule = 0;
};

// Of an interval, in logarithms of time.
struct Sides {
  float low = 0;
  float high = 0;
};

class BoundModel final : public TimeModel {
 public:
  BoundModel(Device device, std::vector<std::optional<BoundSolver>> solvers, const Rules* rules,
             ForestEvaluator evaluate)
      : device_(std::move(device)),
        solvers_(std::move(solvers)),
        groups_(BindGroups(solvers_)),
        rules_(rules),
        evaluate_(evaluate) {}

  void Predict(const Problem& problem, std::span<const Candidate> candidates,
               std::span<Prediction> predictions) const override {
    const Description description = Describe(problem, device_);
    // The configurations of a solver come in a row, and share these trees.
    const TreeBlock* spread = nullptr;
    float scale = 1;
    for (size_t i = 0; i < candidates.size(); ++i) {
      const uint32_t solver = candidates[i].solver;
      const std::optional<BoundSolver>& bound = solvers_[solver];
      predictions[i] = {};
      if (!bound) continue;
      if (const auto blocks = bound->model.spread.blocks; blocks.empty() || blocks.data() != spread) {
        spread = blocks.empty() ? nullptr : blocks.data();
        scale = blocks.empty() ? 1 : std::exp(Bounded(evaluate_(blocks, description.features)));
      }
      const Sides sides = SidesOf(*bound, description, scale);
      if (const size_t count =
              PredictTogether(*bound, description, sides, candidates.subspan(i), predictions.subspan(i));
          count > 0) {
        i += count - 1;
        continue;
      }
      const float log_time = OpinionsOf(*bound, solver, problem, description).Total();
      predictions[i] = {std::exp(log_time), std::exp(log_time - sides.low), std::exp(log_time + sides.high),
                        bound->borrowed_from, bound->borrowing};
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
      drivers.factors.push_back({NameOfFeature(i, problem, configured), std::exp(Bounded(parts.log_factors[i]))});
    }
    const Opinions opinions = OpinionsOf(*bound, solver, problem, description);
    drivers.factors.push_back({std::string("other_architectures"), std::exp(opinions.pull_of_second)});
    drivers.factors.push_back({std::string("rule"), std::exp(opinions.pull_of_rule)});
    Tidy(drivers);
    return drivers;
  }

 private:
  std::string NameOfFeature(size_t feature, const Problem& problem, bool configured) const {
    const std::string_view name = configured ? ConfiguredFeatureName(feature) : FeatureNames()[feature];
    const auto* const declared = std::get_if<Declared>(&problem);
    if (declared == nullptr || rules_ == nullptr || name != FeatureNames()[feature]) return std::string(name);
    const auto sizes = static_cast<size_t>(std::ranges::find(declared->sizes, 0) - declared->sizes.begin());
    return DeclaredFeatureName(feature, rules_->declared_names(), sizes);
  }

  static int StepsBeyondData(const BoundSolver& bound, const Description& description) {
    return bound.model.types[description.type_class].domain.DistanceTo(description.features);
  }

  float LogTimeOf(const SolverModel& model, const Description& description) const {
    return Bounded(model.Predict(description, evaluate_).total());
  }

  Opinions OpinionsOf(const BoundSolver& bound, uint32_t solver, const Problem& problem,
                      const Description& description) const {
    Opinions opinions{LogTimeOf(bound.model, description)};
    if (bound.second_opinion) {
      opinions.pull_of_second =
          kShareOfSecondOpinion * (LogTimeOf(*bound.second_opinion, description) - opinions.first);
    }
    if (bound.heeds_rule) {
      const float by_rule = Bounded(std::log(static_cast<float>(rules_->EstimateMs(problem, solver))));
      opinions.pull_of_rule = kShareOfRule * (by_rule - opinions.Total());
    }
    return opinions;
  }

  static Sides SidesOf(const BoundSolver& bound, const Description& description, float scale) {
    const int distance = StepsBeyondData(bound, description);
    const float beyond = kPerStepBeyondData * static_cast<float>(std::min(distance, kMostStepsBeyondData));
    const auto side = [&](float calibrated) {
      const float own = std::min(std::abs(calibrated) * scale, kWidestSide);
      return std::min(std::sqrt(own * own + bound.doubt_squared + beyond * beyond), kWidestSide);
    };
    return {side(bound.model.low), side(bound.model.high)};
  }

  // Predicts the leading candidates, of which `first` is the first, if enough are of one group. Gives their count.
  size_t PredictTogether(const BoundSolver& first, const Description& description, Sides sides,
                         std::span<const Candidate> candidates, std::span<Prediction> predictions) const {
    const auto group = std::ranges::upper_bound(groups_, size_t{candidates.front().solver}, {}, &BoundGroup::end);
    if (group == groups_.end()) return 0;
    const auto is_member = [&](const Candidate& c) { return group->start <= c.solver && c.solver < group->end; };
    const auto count = static_cast<size_t>(std::ranges::find_if_not(candidates, is_member) - candidates.begin());
    if (count < kFewestTogether) return 0;
    const ByRow<float> log_times = group->members.LogTimes(description);
    const double low = std::exp(-sides.low);
    const double high = std::exp(sides.high);
    for (size_t i = 0; i < count; ++i) {
      const double time = std::exp(Bounded(log_times[candidates[i].solver - group->start]));
      predictions[i] = {time, time * low, time * high, first.borrowed_from, first.borrowing};
    }
    return count;
  }

  Device device_;
  std::vector<std::optional<BoundSolver>> solvers_;
  std::vector<BoundGroup> groups_;
  const Rules* rules_;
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
                                           const Release& release, std::span<const Solver> solvers, const Rules* rules,
                                           ForestEvaluator evaluate) {
  std::vector<std::optional<BoundSolver>> bound(solvers.size());
  for (size_t i = 0; i < solvers.size(); ++i) {
    const Lent lent = FindSolverModel(nearest, solvers[i]);
    if (lent.solver == nullptr) continue;
    if (!solvers[i].borrows_model && lent.solver->learned_on != device.architecture) continue;
    BoundSolver& one = bound[i].emplace(Bind(lent, solvers[i], device, release));
    if (lent.device->architecture == device.architecture) continue;
    AddSecondOpinion(nearest, solvers[i], one);
    // Only a library's solvers have data from enough devices to show that this helps.
    one.heeds_rule = rules != nullptr && !release.library.empty();
  }
  return std::make_unique<const BoundModel>(device, std::move(bound), rules, evaluate);
}

}  // namespace firstpick::models
