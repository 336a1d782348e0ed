#include "models/serve/estimator.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "models/serve/attribution.h"

namespace firstpick::models {
namespace {

// How an interval widens, in quadrature and in logarithms of time, away from the data.
constexpr float kPerStepBeyondData = 0.005F;
constexpr int kMostStepsBeyondData = 160;

// The quirks of any one architecture carry over poorly. So its model goes this far towards that of the next, and then
// towards the rule's estimate, which has no device's quirks.
constexpr float kShareOfSecondOpinion = 0.3F;
constexpr float kShareOfRule = 0.25F;

// About twice the size, in one dimension.
constexpr int kStepsWellBeyondData = 16;

// Between these distances above all its data, a model goes more and more of the way to the rule's estimate, and their
// disagreement widens the interval. Terms that grew alike within the data may part outside it.
constexpr int kStepsBeforeRuleCounts = 32;
constexpr int kStepsUntilRuleCountsFully = 128;
constexpr float kShareOfRuleBeyondData = 0.5F;
constexpr float kSidePerDisagreement = 0.75F;

// Fewer configurations than this are predicted sooner one by one.
constexpr size_t kFewestTogether = 32;

float LogOf(double time_ms) { return Bounded(std::log(static_cast<float>(time_ms))); }

// Orders the parts, and leaves out those that change nothing.
void Tidy(Drivers& drivers) {
  std::erase_if(drivers.costs_ms, [](const Drivers::Part& cost) { return cost.value == 0; });
  std::erase_if(drivers.factors, [](const Drivers::Part& factor) { return factor.value == 1; });
  std::ranges::stable_sort(drivers.costs_ms, std::greater(), &Drivers::Part::value);
  std::ranges::stable_sort(drivers.factors, std::greater(),
                           [](const Drivers::Part& factor) { return std::max(factor.value, 1 / factor.value); });
}

std::string NameOfFeature(size_t feature, const Problem& problem, bool configured, const Rules& rules) {
  const std::string_view name = configured ? ConfiguredFeatureName(feature) : FeatureNames()[feature];
  const auto* const declared = std::get_if<Declared>(&problem);
  if (declared == nullptr || name != FeatureNames()[feature]) return std::string(name);
  const auto sizes = static_cast<size_t>(std::ranges::find(declared->sizes, 0) - declared->sizes.begin());
  return DeclaredFeatureName(feature, rules.declared_names(), sizes);
}

// In logarithms of time.
struct Opinions {
  float Total() const { return first + pull_of_second + pull_of_rule; }

  float first = 0;
  float pull_of_second = 0;
  float pull_of_rule = 0;
};

Opinions OpinionsOf(const BoundSolver& bound, const Description& description, float by_rule, ForestEvaluator evaluate) {
  const auto log_time = [&](const SolverModel& model) { return Bounded(model.Predict(description, evaluate).total()); };
  Opinions opinions{log_time(bound.model)};
  if (bound.second_opinion) {
    opinions.pull_of_second = kShareOfSecondOpinion * (log_time(*bound.second_opinion) - opinions.first);
  }
  if (bound.heeds_rule) opinions.pull_of_rule = kShareOfRule * (by_rule - opinions.Total());
  return opinions;
}

int StepsBeyondData(const BoundSolver& bound, const Description& description) {
  return bound.model.types[description.type_class].domain.DistanceTo(description.features);
}

// From 0 to 1. A model falls back on its base, so the nearer of their data counts. A type that is new to
// both tells nothing of sizes.
float Remoteness(const SolverModel& model, const Description& description) {
  const Domain& domain = model.types[description.type_class].domain;
  const int steps = domain.DistanceAbove(description.features);
  if (steps <= kStepsBeforeRuleCounts || (domain.empty() && model.base == nullptr)) return 0;
  const float own =
      static_cast<float>(steps - kStepsBeforeRuleCounts) / (kStepsUntilRuleCountsFully - kStepsBeforeRuleCounts);
  return std::min(own, model.base != nullptr ? Remoteness(*model.base, description) : 1);
}

// `scale` is what the spread's trees say.
void SetInterval(const BoundSolver& bound, const Description& description, float scale, Estimate& estimate) {
  const int distance = std::min(StepsBeyondData(bound, description), kMostStepsBeyondData);
  const float beyond = kPerStepBeyondData * static_cast<float>(distance);
  const auto side = [&](float trained) {
    const float own = std::min(std::abs(trained) * scale, kWidestSide);
    return std::min(std::sqrt(own * own + bound.doubt_squared + beyond * beyond), kWidestSide);
  };
  estimate.below = side(bound.model.low);
  estimate.above = side(bound.model.high);
}

}  // namespace

Estimator::Estimator(std::span<const DeviceModel* const> nearest, Device device, const Release& release,
                     const Rules& rules, const Calibration* kept, std::vector<FittedRule> fitted)
    : device_(std::move(device)), rules_(rules), fitted_(std::move(fitted)) {
  fitted_.resize(rules.solvers().size());
  solvers_.reserve(rules.solvers().size());
  for (const Solver& solver : rules.solvers()) solvers_.push_back(BindSolver(nearest, solver, device_, release));
  FindGroups();
  if (kept != nullptr) kept_.emplace(*kept, rules.solvers());
  takes_better_ = kept == nullptr || kept->is_on_better_estimates;
}

void Estimator::FindGroups() {
  const auto joins = [](const BoundSolver& next, const std::optional<BoundSolver>& first) {
    return first && !next.second_opinion && !next.heeds_rule && next.doubt_squared == first->doubt_squared &&
           DifferOnlyInConfiguration(next.model, first->model);
  };
  for (size_t start = 0; start < solvers_.size();) {
    std::vector<const SolverModel*> members;
    for (const std::optional<BoundSolver>& solver : std::span(solvers_).subspan(start)) {
      if (members.size() == kMostRows || !solver || !joins(*solver, solvers_[start])) break;
      members.push_back(&solver->model);
    }
    if (members.size() >= kFewestTogether)
      groups_.push_back({start, start + members.size(), ConfigurationGroup(members)});
    start += std::max<size_t>(members.size(), 1);
  }
}

Estimator::Estimates Estimator::ByModels(const Lineup& lineup, const Description& description, bool with_rule) const {
  const Problem& problem = lineup.problem();
  const std::span<const Candidate> candidates = lineup.candidates();
  Estimates all(candidates.size());
  const std::span<Estimate> estimates(all.data(), all.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    const std::optional<BoundSolver>& bound = solvers_[candidates[i].solver];
    if (with_rule || (bound ? bound->heeds_rule : fitted_[candidates[i].solver].side > 0)) {
      estimates[i].by_rule = LogOf(lineup.EstimateMs(i));
    }
  }
  // The configurations of a solver come in a row, and share these trees.
  const TreeBlock* spread = nullptr;
  float scale = 1;
  for (size_t i = 0; i < candidates.size(); ++i) {
    Estimate& estimate = estimates[i];
    estimate.solver = candidates[i].solver;
    const std::optional<BoundSolver>& bound = solvers_[estimate.solver];
    if (!bound) {
      estimate.below = estimate.above = fitted_[estimate.solver].side;
      estimate.is_known = estimate.above > 0;
      estimate.time = estimate.by_rule;
      if (estimate.is_known && IsMixedGemm(problem)) {
        // The merge allows for how it differs from its plain form.
        const double plain_ms = rules_.EstimateMs(PlainForm(std::get<Gemm>(problem)), estimate.solver);
        estimate.time = std::log(static_cast<float>(plain_ms));
      }
      if (const auto& refine = fitted_[estimate.solver].refine) refine(problem, estimate);
      continue;
    }
    if (const auto blocks = bound->model.spread.blocks; blocks.empty() || blocks.data() != spread) {
      spread = blocks.empty() ? nullptr : blocks.data();
      scale = blocks.empty() ? 1 : std::exp(Bounded(evaluate_(blocks, description.features)));
    }
    estimate.is_known = true;
    SetInterval(*bound, description, scale, estimate);
    if (const size_t count = EstimateTogether(description, candidates.subspan(i), estimates.subspan(i)); count > 0) {
      i += count - 1;
    } else {
      estimate.time = OpinionsOf(*bound, description, estimate.by_rule, evaluate_).Total();
    }
  }
  if (takes_better_) {
    HeedRulesBeyondData(lineup, description, estimates);
    TakeBetter(lineup, estimates);
  }
  return all;
}

void Estimator::HeedRulesBeyondData(const Lineup& lineup, const Description& description,
                                    std::span<Estimate> estimates) const {
  for (size_t i = 0; i < estimates.size(); ++i) {
    const std::optional<BoundSolver>& bound = solvers_[estimates[i].solver];
    const float remoteness = bound && bound->heeds_rule_beyond_data ? Remoteness(bound->model, description) : 0;
    if (remoteness == 0) continue;
    Estimate& estimate = estimates[i];
    const float disagreement = remoteness * (LogOf(lineup.EstimateMs(i)) - estimate.time);
    estimate.time += kShareOfRuleBeyondData * disagreement;
    for (float* const side : {&estimate.below, &estimate.above}) {
      *side = std::min(std::hypot(*side, kSidePerDisagreement * disagreement), kWidestSide);
    }
  }
}

void Estimator::TakeBetter(const Lineup& lineup, std::span<Estimate> estimates) const {
  for (size_t i = 0; i < estimates.size(); ++i) {
    const std::optional<BoundSolver>& bound = solvers_[estimates[i].solver];
    if ((!bound || bound->doubt_squared > 0) && lineup.BetterEstimateMs(i) > 0) {
      estimates[i].time = estimates[i].by_rule = LogOf(lineup.BetterEstimateMs(i));
    }
  }
}

// Estimates the leading candidates, with the first one's interval, if enough are of one group. Gives their count.
size_t Estimator::EstimateTogether(const Description& description, std::span<const Candidate> candidates,
                                   std::span<Estimate> estimates) const {
  const auto group = std::ranges::upper_bound(groups_, size_t{candidates.front().solver}, {}, &Group::end);
  if (group == groups_.end()) return 0;
  const auto is_member = [&](const Candidate& c) { return group->start <= c.solver && c.solver < group->end; };
  const auto count = static_cast<size_t>(std::ranges::find_if_not(candidates, is_member) - candidates.begin());
  if (count < kFewestTogether) return 0;
  const ByRow<float> log_times = group->members.LogTimes(description);
  const Estimate first = estimates.front();
  for (size_t i = 0; i < count; ++i) {
    const uint32_t solver = candidates[i].solver;
    estimates[i] = {solver,      estimates[i].by_rule, Bounded(log_times[solver - group->start]),
                    first.below, first.above,          true};
  }
  return count;
}

void Estimator::Calibrate(const Problem& problem, const Description& description, std::span<Estimate> estimates) const {
  if (!kept_ && !learned_) return;
  const Trials trials(problem, description.features, device_, rules_.solvers());
  if (kept_) kept_->Apply(trials, estimates);
  if (learned_) learned_->Apply(trials, estimates);
}

void Estimator::Predict(const Lineup& lineup, std::span<Prediction> predictions) const {
  const Description description = Describe(lineup.problem(), device_);
  Estimates estimates = ByModels(lineup, description, kept_ || learned_);
  Calibrate(lineup.problem(), description, {estimates.data(), estimates.size()});
  for (size_t i = 0; const Estimate& e : estimates) {
    Prediction& prediction = predictions[i++];
    prediction = {};
    if (!e.is_known) continue;
    prediction = {std::exp(e.time), std::exp(e.time - e.below), std::exp(e.time + e.above), {}};
    if (e.is_of_this_machine) continue;
    const std::optional<BoundSolver>& bound = solvers_[e.solver];
    prediction.borrowed_from = bound ? bound->borrowed_from : fitted_[e.solver].borrowed_from;
    prediction.borrowing = bound ? bound->borrowing : fitted_[e.solver].borrowing;
  }
}

Observation Estimator::Observe(const Problem& problem, uint32_t solver, double time_ms) const {
  const Description description = Describe(problem, device_);
  Estimate estimate = ByModels({rules_, problem, std::array{Candidate{solver}}}, description, true).front();
  const Trials trials(problem, description.features, device_, rules_.solvers());
  if (kept_) kept_->Apply(trials, {&estimate, 1});
  estimate.FallBackOnRule();
  return {trials.Of(estimate), static_cast<float>(std::log(time_ms) - estimate.time)};
}

std::string Estimator::Provenance(uint32_t solver) const {
  const std::optional<BoundSolver>& bound = solvers_[solver];
  const int64_t measurements =
      (kept_ ? kept_->MeasurementsOf(solver) : 0) + (learned_ ? learned_->MeasurementsOf(solver) : 0);
  std::string before = bound ? bound->provenance : fitted_[solver].provenance;
  if (!bound && before.empty() && measurements == 0) return "";
  if (before.empty()) before = "its rule's estimate";
  if (!kept_ && !learned_) return before;
  return absl::StrFormat("calibrated on this machine with %s of this solver; before that, %s",
                         Counted(measurements, "measurement", "measurements"), before);
}

Drivers Estimator::DriversOf(const Problem& problem, uint32_t solver) const {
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
    drivers.factors.push_back({NameOfFeature(i, problem, configured, rules_), std::exp(Bounded(parts.log_factors[i]))});
  }
  Estimate estimate = ByModels({rules_, problem, std::array{Candidate{solver}}}, description, true).front();
  Opinions opinions = OpinionsOf(*bound, description, estimate.by_rule, evaluate_);
  opinions.pull_of_rule += estimate.time - opinions.Total();  // beyond the data, or for a better estimate
  drivers.factors.push_back({std::string("other_architectures"), std::exp(opinions.pull_of_second)});
  drivers.factors.push_back({std::string("rule"), std::exp(opinions.pull_of_rule)});
  Tidy(drivers);
  if (kept_ || learned_) {
    Calibrate(problem, description, {&estimate, 1});
    drivers.factors.insert(drivers.factors.begin(),
                           {"calibration", std::exp(double{estimate.time} - opinions.Total())});
  }
  return drivers;
}

}  // namespace firstpick::models
