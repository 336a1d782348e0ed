#include "firstpick/learner.h"

#include <cmath>

#include "engine/base/status.h"

namespace firstpick {

absl::StatusOr<Learner> Learner::Create(Options options, const std::vector<models::DeviceModel>* models,
                                        size_t most_per_algorithm) {
  options.cache_entries = 0;  // a cached ranking would not learn
  models::AdjustedModel* adjusted = nullptr;
  const auto adjust = [&](std::unique_ptr<const TimeModel> base, const Device& device, const Rules& rules) {
    auto model =
        std::make_unique<models::AdjustedModel>(std::move(base), device, rules, models::Adjustment(), "adjusted");
    adjusted = model.get();
    return model;
  };
  FP_ASSIGN_OR_RETURN(Ranker ranker, Ranker::Assemble(options, models, adjust));
  return Learner(std::move(ranker), *adjusted, most_per_algorithm);
}

Learner::Learner(Ranker ranker, models::AdjustedModel& model, size_t most_per_algorithm)
    : ranker_(std::move(ranker)), model_(&model), fit_(engine().solvers().size(), most_per_algorithm) {}

std::pair<models::Trial, double> Learner::TrialAndEstimate(const Problem& problem, const models::Trials& trials,
                                                           const Solver& solver) const {
  const auto index = static_cast<uint32_t>(&solver - engine().solvers().data());
  const Prediction prediction = model_->Unadjusted(problem, index);
  return {trials.Of(index, prediction), prediction.time_ms};
}

void Learner::Add(const Problem& stated, std::span<const Timing> timings) {
  const absl::StatusOr<Problem> completed = Completed(stated, engine().rules());
  if (!completed.ok()) return;
  const Problem& problem = *completed;
  // The merge adds what mixing costs to the adjusted time, so learning it here would count it twice.
  if (IsMixedGemm(problem)) return;
  Candidates admitted;
  engine().rules().Admit(problem, admitted);
  const models::Trials trials(problem, engine().device(), engine().rules());
  for (const auto& [solver, time_ms] : timings) {
    const auto is_it = [&, solver = solver](const Candidate& c) { return &engine().solvers()[c.solver] == solver; };
    if (std::ranges::none_of(admitted, is_it) || !IsPossibleTime(time_ms, *solver, problem, engine().device()))
      continue;
    const auto [trial, estimate_ms] = TrialAndEstimate(problem, trials, *solver);
    fit_.Add(trial, static_cast<float>(std::log(time_ms / estimate_ms)));
  }
}

void Learner::Learn(const Problem& problem, std::span<const Timing> timings) {
  Add(problem, timings);
  fit_.WriteTo(model_->adjustment());
}

void Learner::Learn(const FindDb& records, std::span<const size_t> indices, const Device& measured_on) {
  const std::span<const Solver> solvers = engine().solvers();
  const std::vector<std::optional<uint32_t>> solver_of_name = SolversOfNames(solvers, records);
  for (const size_t index : indices) {
    const Problem problem = records[index].problem();
    const double scale = RooflineMs(problem, engine().device()) / RooflineMs(problem, measured_on);
    std::vector<Timing> timings;
    for (const FindDb::Entry& entry : records[index].entries) {
      if (const auto solver = solver_of_name[entry.name]) timings.push_back({&solvers[*solver], entry.time_ms * scale});
    }
    Add(problem, timings);
  }
  fit_.WriteTo(model_->adjustment());
}

double Learner::Doubt(const Problem& stated, const Solver& solver) const {
  const Problem problem = Canonical(stated);
  const models::Trials trials(problem, engine().device(), engine().rules());
  return fit_.Doubt(TrialAndEstimate(problem, trials, solver).first);
}

}  // namespace firstpick
