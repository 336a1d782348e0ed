#include "models/train/train.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "engine/base/median.h"
#include "engine/base/parallel.h"
#include "engine/base/status.h"
#include "engine/io/file.h"
#include "models/serve/bound_solver.h"
#include "models/train/boosting.h"
#include "models/train/cost_fit.h"
#include "models/train/intervals.h"
#include "models/train/parameters.h"
#include "models/train/solver_costs.h"

namespace firstpick::models {
namespace {

constexpr size_t kLeastMeasurements = 3;
constexpr uint64_t kCalibrationParts = 5;

using Examples = std::vector<const Example*>;

// For each solver.
struct Fitted {
  std::vector<std::optional<SolverModel>> models;  // nothing where it has too few measurements
  std::vector<BaseOffsets> offsets;
};

// By bits of the hash that no Holdout of a few parts depends on alone.
uint64_t CalibrationPart(const Example& example) { return (example.layer >> 32) % kCalibrationParts; }

class Trainer {
 public:
  Trainer(const TrainingJob& job, const Examples& examples)
      : solvers_(job.sources.front().rules->solvers()),
        configurations_(solvers_.size()),
        forest_of_(solvers_.size()),
        residuals_(solvers_.size()) {
    for (const Solver& solver : solvers_) {
      const SolverModel* const base = bases_.emplace_back(FindSolverModel(job.bases, solver).solver);
      if (base != nullptr) configurations_[bases_.size() - 1] = base->configuration;
    }
    std::iota(forest_of_.begin(), forest_of_.end(), 0);
    for (const std::vector<uint32_t>& members : ConfiguredSolvers(solvers_)) {
      if (std::ranges::none_of(members, [&](uint32_t member) { return bases_[member] != nullptr; })) {
        const std::vector<Configuration> found = ConfigurationsOf(members, solvers_, examples);
        for (size_t i = 0; i < members.size(); ++i) configurations_[members[i]] = found[i];
      }
      for (const uint32_t member : members) {
        if (configurations_[member] && configurations_[members.front()]) forest_of_[member] = members.front();
      }
    }
  }

  absl::StatusOr<Fitted> Fit(const Examples& examples, const BoostingSettings& settings) const {
    Fitted fitted = FitAllCosts(examples);
    auto& models = fitted.models;
    const StartingPoint start = [&](uint32_t solver, const Description& description) -> std::optional<Start> {
      if (!models[solver]) return std::nullopt;
      const Description seen = SeenBy(solver, description);
      return Start{forest_of_[solver], seen.features, models[solver]->PredictConfigured(seen, evaluate_).total()};
    };
    FP_ASSIGN_OR_RETURN(auto blocks, BoostTogether(examples, models.size(), start, settings));
    std::vector<Forest> forests;
    for (std::vector<TreeBlock>& some : blocks) forests.push_back(Forest::Owning(std::move(some)));
    for (size_t solver = 0; solver < models.size(); ++solver) {
      if (models[solver]) models[solver]->correction = forests[forest_of_[solver]];
    }
    LevelConfigurations(examples, models);
    return fitted;
  }

  // A draft is trained without one part of the layers.
  absl::StatusOr<Fitted> FitDraft(Examples examples, uint64_t part) const {
    std::erase_if(examples, [&](const Example* example) { return CalibrationPart(*example) == part; });
    return Fit(examples, {.draft = true, .report_progress = [](double) {}});
  }

  void KeepErrors(const Fitted& draft, const Examples& examples, uint64_t part) {
    for (const Example* const example : examples) {
      if (CalibrationPart(*example) != part) continue;
      for (const auto& [solver, log_ms] : example->timings) {
        if (!draft.models[solver]) continue;
        const float predicted = draft.models[solver]->Predict(example->description, evaluate_).total();
        all_residuals_.push_back({example->description.features, log_ms - predicted, example->layer});
        residuals_[forest_of_[solver]].push_back(all_residuals_.back());
      }
    }
  }

  // Those that share their trees share their interval.
  absl::Status Calibrate(size_t solver, SolverModel& model) {
    const auto [shared, is_new] = intervals_.try_emplace(forest_of_[solver]);
    const SolverModel& interval = shared->second;
    if (is_new) FP_RETURN_IF_ERROR(CalibrateInterval(residuals_[shared->first], all_residuals_, shared->second));
    std::tie(model.low, model.high, model.spread) = std::tie(interval.low, interval.high, interval.spread);
    return absl::OkStatus();
  }

 private:
  Description SeenBy(size_t solver, const Description& description) const {
    const std::optional<Configuration>& configuration = configurations_[solver];
    return configuration ? Configured(description, *configuration) : description;
  }

  // Configurations share their costs, and a few problems grow no trees that tell them apart. So one whose every time
  // lies well to the same side of its estimate is moved there.
  void LevelConfigurations(const Examples& examples, std::span<std::optional<SolverModel>> models) const {
    constexpr float kWellOff = 0.05F;  // in logarithms of time
    constexpr float kFarOff = 0.7F;
    std::vector<std::vector<float>> errors(models.size());
    for (const Example* const example : examples) {
      for (const auto& [solver, log_ms] : example->timings) {
        if (!configurations_[solver] || !models[solver] || bases_[solver] != nullptr) continue;
        errors[solver].push_back(log_ms - models[solver]->Predict(example->description, evaluate_).total());
      }
    }
    for (size_t solver = 0; solver < models.size(); ++solver) {
      if (errors[solver].size() < kLeastMeasurements) continue;
      const auto [least, most] = std::ranges::minmax(errors[solver]);
      // Among many problems, a few errors may agree by chance.
      const float margin = 2 * errors[solver].size() >= examples.size() ? kWellOff : kFarOff;
      if (least < margin && most > -margin) continue;
      const float level = Median(errors[solver]);
      for (TypeModel& type : models[solver]->types) type.weights = ScaledWeights(type.weights, level);
    }
  }

  Fitted FitAllCosts(const Examples& examples) const {
    std::vector<std::vector<Measured>> measured(solvers_.size());
    std::vector<BaseError> errors;
    std::deque<Example> configured;
    for (const Example* const example : examples) {
      const Description& description = example->description;
      for (const auto& [solver, log_ms] : example->timings) {
        if (configurations_[solver])
          configured.push_back({SeenBy(solver, description), example->layer, example->weight, {}, {}});
        measured[bases_[solver] != nullptr ? solver : forest_of_[solver]].push_back(
            {configurations_[solver] ? &configured.back() : example, log_ms});
        if (bases_[solver] == nullptr) continue;
        const float error = log_ms - bases_[solver]->Predict(description, evaluate_).total();
        errors.push_back({solver, description.type_class, error, example->weight});
      }
    }
    Fitted fitted{std::vector<std::optional<SolverModel>>(solvers_.size()), FitBaseOffsets(solvers_, errors)};
    ForEachInParallel(solvers_.size(), [&](size_t i) {
      if (measured[i].size() < kLeastMeasurements) return;
      fitted.models[i] =
          bases_[i] != nullptr ? RefitCosts(measured[i], *bases_[i], fitted.offsets[i]) : FitCosts(measured[i]);
    });
    for (size_t i = 0; i < solvers_.size(); ++i) {
      std::optional<SolverModel>& model = fitted.models[i];
      if (!model && bases_[i] == nullptr) model = fitted.models[forest_of_[i]];
      if (model) model->configuration = configurations_[i];
    }
    return fitted;
  }

  std::span<const Solver> solvers_;
  std::vector<const SolverModel*> bases_;
  std::vector<std::optional<Configuration>> configurations_;
  std::vector<uint32_t> forest_of_;            // as in Start
  std::map<uint32_t, SolverModel> intervals_;  // by forest
  ForestEvaluator evaluate_ = FastestEvaluator();
  std::vector<std::vector<Residual>> residuals_;
  std::vector<Residual> all_residuals_;
};

DeviceModel Label(const TrainingJob& job) {
  DeviceModel model;
  model.catalog = job.catalog;
  model.architecture = job.sources.front().device.architecture;
  model.version = job.version;
  model.credit = job.credit;
  for (const TrainingSource& source : job.sources) {
    if (!model.IsOf(source.device)) model.units.push_back(source.device.units);
    model.data.push_back({std::string(BaseName(source.records->path())), static_cast<int64_t>(source.records->size())});
  }
  return model;
}

}  // namespace

absl::StatusOr<DeviceModel> Train(const TrainingJob& job) {
  job.report_progress(0);
  std::vector<Example> examples = MakeExamples(job.sources, job.holdout);
  Examples all;
  for (Example& example : examples) {
    if (!example.full || job.omission_weight == 0) example.omission_weight *= job.omission_weight;
    if (!job.leaves_out || !job.leaves_out(example.layer)) all.push_back(&example);
  }

  // Of few examples, one fifth gives too few errors.
  const uint64_t drafts = !job.calibrate ? 0 : all.size() >= kManyExamples ? 1 : kCalibrationParts;
  Trainer trainer(job, all);
  // The model itself, and then the drafts. XGBoost ties a booster to one thread, so a fit is not split further.
  std::vector<absl::StatusOr<Fitted>> fits(1 + drafts);
  ForEachInParallel(fits.size(), [&](size_t i) {
    fits[i] = i == 0 ? trainer.Fit(all, {.report_progress = job.report_progress}) : trainer.FitDraft(all, i - 1);
  });
  for (const absl::StatusOr<Fitted>& fit : fits) FP_RETURN_IF_ERROR(fit.status());
  for (uint64_t part = 0; part < drafts; ++part) trainer.KeepErrors(*fits[1 + part], all, part);
  Fitted& fitted = *fits.front();
  if (std::ranges::none_of(fitted.models, &std::optional<SolverModel>::has_value)) {
    return BadInput("%s: too little to learn from: no solver that the rules admit has %d possible times",
                    job.sources.front().records->path(), kLeastMeasurements);
  }

  DeviceModel model = Label(job);
  const std::span<const Solver> solvers = job.sources.front().rules->solvers();
  for (size_t i = 0; i < solvers.size(); ++i) {
    const std::string& name = solvers[i].aliases.front();
    if (std::optional<SolverModel>& own = fitted.models[i]) {
      FP_RETURN_IF_ERROR(trainer.Calibrate(i, *own));
      own->solver = name;
      own->learned_on = model.architecture;
      own->version = job.version;
      model.solvers.push_back(*std::move(own));
    } else if (const SolverModel* const kept = job.bases.empty() ? nullptr : job.bases.front()->Find(name)) {
      model.solvers.push_back(Shifted(*kept, fitted.offsets[i]));
    }
  }
  job.report_progress(1);
  return model;
}

}  // namespace firstpick::models
