#include "models/train/train.h"

#include <algorithm>
#include <cmath>

#include "engine/base/file.h"
#include "engine/base/status.h"
#include "models/bound_model.h"
#include "models/train/boosting.h"
#include "models/train/cost_fit.h"
#include "models/train/intervals.h"

namespace firstpick::models {
namespace {

constexpr size_t kLeastMeasurements = 3;
constexpr double kDraftShareOfWork = 0.25;

using Examples = std::vector<const Example*>;
using SolverModels = std::vector<std::optional<SolverModel>>;

struct Measured {
  const Example* example;
  float log_ms;
};

// By bits of the hash that no Holdout of a few parts depends on alone.
bool IsForCalibration(const Example& example) { return (example.layer >> 32) % 5 == 0; }

float Median(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// All of a solver's model but its trees and interval.
SolverModel FitCosts(std::span<const Measured> measured, const SolverModel* base) {
  SolverModel model;
  model.measurements = std::ssize(measured);
  if (base != nullptr) model.base = std::make_shared<const SolverModel>(*base);
  std::vector<CostSample> all;
  std::array<std::vector<CostSample>, kTypeClasses> by_type;
  std::array<std::vector<float>, kTypeClasses> base_errors;
  for (const auto& [example, log_ms] : measured) {
    const Description& description = example->description;
    const LogTime inherited = base != nullptr ? base->Predict(description, FastestEvaluator()) : LogTime{};
    all.push_back({&description.terms, log_ms - kInheritedShare * inherited.correction, example->weight});
    by_type[description.type_class].push_back(all.back());
    if (base != nullptr) base_errors[description.type_class].push_back(log_ms - inherited.total());
    model.types[description.type_class].domain.Include(description.features);
  }
  const Terms common = base != nullptr ? Terms{} : FitWeights(all, EvenWeights(all));
  for (size_t type = 0; type < kTypeClasses; ++type) {
    model.types[type].weights = FitWeights(by_type[type], base != nullptr ? base->types[type].weights : common);
    model.types[type].base_offset = Median(base_errors[type]);
  }
  return model;
}

absl::StatusOr<SolverModels> Fit(const Examples& examples, std::span<const SolverModel* const> bases,
                                 const BoostingSettings& settings) {
  std::vector<std::vector<Measured>> measured(bases.size());
  for (const Example* const example : examples) {
    for (const Timing& timing : example->timings) measured[timing.solver].push_back({example, timing.log_ms});
  }
  SolverModels models(bases.size());
  for (size_t solver = 0; solver < models.size(); ++solver) {
    if (measured[solver].size() >= kLeastMeasurements) models[solver] = FitCosts(measured[solver], bases[solver]);
  }
  const ForestEvaluator evaluate = FastestEvaluator();
  const StartingPoint start = [&](uint32_t solver, const Description& description) {
    return models[solver] ? std::optional(models[solver]->Predict(description, evaluate).total()) : std::nullopt;
  };
  FP_ASSIGN_OR_RETURN(auto forests, BoostTogether(examples, models.size(), start, settings));
  for (size_t solver = 0; solver < models.size(); ++solver) {
    if (models[solver]) models[solver]->correction = Forest::Owning(std::move(forests[solver]));
  }
  return models;
}

absl::Status Calibrate(const SolverModels& drafts, const Examples& unseen, SolverModels& models) {
  std::vector<std::vector<Residual>> own(models.size());
  std::vector<Residual> all;
  for (const Example* const example : unseen) {
    for (const auto& [solver, log_ms] : example->timings) {
      if (!drafts[solver]) continue;
      const float predicted = drafts[solver]->Predict(example->description, FastestEvaluator()).total();
      all.push_back({example->description.features, log_ms - predicted, example->layer});
      own[solver].push_back(all.back());
    }
  }
  for (size_t solver = 0; solver < models.size(); ++solver) {
    if (models[solver]) FP_RETURN_IF_ERROR(CalibrateInterval(own[solver], all, *models[solver]));
  }
  return absl::OkStatus();
}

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
  const std::span<const Solver> solvers = job.sources.front().rules->solvers();
  std::vector<const SolverModel*> bases;
  for (const Solver& solver : solvers) bases.push_back(FindSolverModel(job.bases, solver).solver);

  std::vector<Example> examples = MakeExamples(job.sources, job.holdout);
  Examples all;
  Examples seen;
  Examples unseen;
  for (Example& example : examples) {
    example.omission_weight *= job.omission_weight;
    all.push_back(&example);
    (IsForCalibration(example) ? unseen : seen).push_back(&example);
  }
  const auto report_draft = [&](double done) { job.report_progress(kDraftShareOfWork * done); };
  const auto report_final = [&](double done) { job.report_progress(std::lerp(kDraftShareOfWork, 1.0, done)); };
  FP_ASSIGN_OR_RETURN(const SolverModels drafts, Fit(seen, bases, {.draft = true, .report_progress = report_draft}));
  FP_ASSIGN_OR_RETURN(SolverModels fitted, Fit(all, bases, {.draft = false, .report_progress = report_final}));
  if (std::ranges::none_of(fitted, &std::optional<SolverModel>::has_value)) {
    return BadInput("%s: too little to learn from: no solver that the rules admit has %d possible times",
                    job.sources.front().records->path(), kLeastMeasurements);
  }
  FP_RETURN_IF_ERROR(Calibrate(drafts, unseen, fitted));

  DeviceModel model = Label(job);
  for (size_t i = 0; i < solvers.size(); ++i) {
    const std::string& name = solvers[i].aliases.front();
    if (fitted[i]) {
      SolverModel& solver = model.solvers.emplace_back(*std::move(fitted[i]));
      solver.solver = name;
      solver.learned_on = model.architecture;
      solver.version = job.version;
    } else if (const SolverModel* const kept = job.bases.empty() ? nullptr : job.bases.front()->Find(name)) {
      model.solvers.push_back(*kept);
    }
  }
  job.report_progress(1);
  return model;
}

}  // namespace firstpick::models
