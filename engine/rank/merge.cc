#include "engine/rank/merge.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>

namespace firstpick {
namespace {

// How far the true time may lie from a sibling part's scaled measurement.
constexpr double kSiblingSpread = 1.5;

bool ReducesArithmetic(const Solver& solver) {
  return solver.algorithm == Algorithm::kWinograd || solver.algorithm == Algorithm::kFft;
}

void SortByComparing(std::span<Solution> solutions) {
  std::sort(solutions.begin(), solutions.end(), [](const Solution& a, const Solution& b) {
    return std::tie(a.time_ms, a.workspace_bytes, a.solver->name, a.solver->config) <
           std::tie(b.time_ms, b.workspace_bytes, b.solver->name, b.solver->config);
  });
}

// A long list is first dealt into buckets of similar times, which spares most of the comparisons. The bits of a
// positive double grow as its logarithm does.
void SortByTime(Ranking& ranking) {
  constexpr size_t kShortestDealt = 48;
  constexpr size_t kBuckets = 1024;
  if (ranking.size() < kShortestDealt) return SortByComparing({ranking.data(), ranking.size()});
  const auto bits = [](const Solution& solution) { return std::bit_cast<uint64_t>(solution.time_ms); };
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;
  for (const Solution& solution : ranking) {
    least = std::min(least, bits(solution));
    most = std::max(most, bits(solution));
  }
  const auto shift = std::bit_width((most - least) / kBuckets);
  const auto bucket = [&](const Solution& solution) { return (bits(solution) - least) >> shift; };
  std::array<uint32_t, kBuckets> places{};
  for (const Solution& solution : ranking) ++places[bucket(solution)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  Ranking dealt = ranking;
  for (const Solution& solution : ranking) dealt[places[bucket(solution)]++] = solution;
  for (size_t start = 0; start < dealt.size();) {
    const size_t end = places[bucket(dealt[start])];
    if (end > start + 1) SortByComparing({&dealt[start], end - start});
    start = end;
  }
  ranking = std::move(dealt);
}

// Only a model's estimate can, when even the top of its interval is below the measurement.
bool SurelyBeats(const Solution& estimate, const Solution& measured) {
  return estimate.source == Source::kModel && estimate.time_high_ms < measured.time_ms;
}

// Moves each estimate of a sorted list behind the last measurement that it does not surely beat. Its times stay.
void HoldBehindMeasurements(std::span<Solution> sorted) {
  // From the back, so that estimates behind one measurement keep their order.
  for (size_t place = sorted.size(); place-- > 0;) {
    if (IsMeasured(sorted[place].source)) continue;
    for (size_t rival = sorted.size() - 1; rival > place; --rival) {
      if (!IsMeasured(sorted[rival].source) || SurelyBeats(sorted[place], sorted[rival])) continue;
      sorted[place].held_behind = sorted[rival].solver;
      const std::span<Solution> passed = sorted.subspan(place, rival + 1 - place);
      std::ranges::rotate(passed, passed.begin() + 1);
      break;
    }
  }
}

// Moves the rules' guesses behind the best solver that was learned on this architecture. A guess stays ahead only if
// the top of its interval does, and its rule leaves nothing for the library to decide.
void HoldGuessesBack(std::span<Solution> sorted) {
  const auto learned = std::ranges::find_if(sorted, [&](const Solution& solution) {
    return solution.source == Source::kModel && solution.borrowing != Borrowing::kOtherArchitecture;
  });
  if (learned == sorted.end()) return;
  const Solution rival = *learned;
  const auto held = std::stable_partition(sorted.begin(), learned + 1, [&](const Solution& solution) {
    return solution.source != Source::kRule ||
           (solution.time_high_ms < rival.time_ms && solution.solver->undecided.empty());
  });
  for (Solution& solution : std::span(held, learned + 1)) solution.held_behind = rival.solver;
}

// A model knows a GEMM by its plain form. What its types, scales and bias add is the rule's guess, with that spread.
// Where they make it quicker, the rule says by what share, and a kernel often gains less than that.
void AllowForMixing(double mixed_ms, double plain_ms, Prediction& guess) {
  constexpr double kShortfall = 1.12;
  const Prediction added = RulesGuess(std::max(mixed_ms - plain_ms, 0.0));
  const double share = mixed_ms < plain_ms ? mixed_ms / plain_ms : 1;
  guess.time_ms = share * guess.time_ms + added.time_ms;
  guess.low_ms = share * guess.low_ms + added.low_ms;
  guess.high_ms = (share < 1 ? kShortfall * share : 1) * guess.high_ms + added.high_ms;
}

}  // namespace

std::vector<std::optional<uint32_t>> SolversOfNames(std::span<const Solver> solvers, const FindDb& database) {
  std::vector<std::optional<uint32_t>> indices;
  for (const FindDb::Name& name : database.names()) indices.push_back(FindSolver(solvers, name.text));
  return indices;
}

bool IsPossibleTime(double time_ms, const Solver& solver, const Problem& problem, const Device& device) {
  return std::isfinite(time_ms) && time_ms >= LeastPossibleMs(problem, device, ReducesArithmetic(solver));
}

Merger::Merger(Layers layers) : layers_(std::move(layers)), solvers_(layers_.rules->solvers()) {
  for (const Database& database : layers_.databases) {
    indices_.push_back(
        {SolversOfNames(solvers_, *database.records), database.measured_on ? database.measured_on->Name() : ""});
  }
}

void Merger::Merge(const Problem& problem, Ranking& ranking, std::span<SolverTrace> traces) const {
  Candidates unmeasured;
  layers_.rules->Admit(problem, unmeasured);
  ranking.reserve(unmeasured.size());
  if (!traces.empty()) TraceEstimates(problem, unmeasured, traces);
  for (size_t database = 0; database < indices_.size(); ++database) {
    TakeMeasurements(database, problem, unmeasured, ranking, traces);
  }
  const size_t measured = ranking.size();
  if (!unmeasured.empty()) AddEstimates(problem, unmeasured, ranking);
  SortByTime(ranking);
  if (!ranking.empty() && ranking.front().source == Source::kRule) {
    HoldGuessesBack({ranking.data(), ranking.size()});
  }
  if (measured > 0) HoldBehindMeasurements({ranking.data(), ranking.size()});
}

void Merger::TakeMeasurements(size_t database, const Problem& problem, Candidates& unmeasured, Ranking& ranking,
                              std::span<SolverTrace> traces) const {
  const auto& [records, source, sibling] = layers_.databases[database];
  const std::optional<FindDb::Record> record = records->Find(problem);
  if (!record) return;
  const double scale = sibling ? RooflineMs(problem, layers_.device) / RooflineMs(problem, *sibling) : 1;
  const double spread = sibling ? kSiblingSpread : 1;

  for (const FindDb::Entry& entry : record->entries) {
    const std::optional<uint32_t> index = indices_[database].solver_of_name[entry.name];
    if (!index) continue;
    const Solver& solver = solvers_[*index];
    auto* const candidate = std::ranges::find(unmeasured, *index, &Candidate::solver);
    Measurement::Use use = Measurement::Use::kUsed;
    if (!IsPossibleTime(entry.time_ms, solver, problem, sibling ? *sibling : layers_.device)) {
      use = Measurement::Use::kImpossible;
    } else if (candidate == unmeasured.end()) {
      const bool listed = std::ranges::find(ranking, &solver, &Solution::solver) != ranking.end();
      use = listed ? Measurement::Use::kOverridden : Measurement::Use::kVetoed;
    } else {
      const double time = entry.time_ms * scale;
      const bool has_formula = candidate->workspace_bytes != kWorkspaceFromRecord;
      ranking.push_back({&solver, time, time / spread, time * spread,
                         has_formula ? candidate->workspace_bytes : entry.workspace_bytes, source,
                         candidate->deterministic, sibling ? Borrowing::kOtherPart : Borrowing::kNone,
                         indices_[database].borrowed_from, solver.config});
      unmeasured.erase(candidate);
    }
    if (traces.empty()) continue;
    traces[*index].measurements.push_back(
        {records->path(), record->line, source, entry.time_ms, entry.workspace_bytes, use});
  }
}

void Merger::AddEstimates(const Problem& problem, const Candidates& unmeasured, Ranking& ranking) const {
  absl::InlinedVector<Prediction, 32> predictions(unmeasured.size());
  const std::span<const Candidate> candidates(unmeasured.data(), unmeasured.size());
  const Rules& rules = *layers_.rules;
  const Lineup lineup(rules, problem, candidates);
  if (layers_.model != nullptr) layers_.model->Predict(lineup, {predictions.data(), predictions.size()});
  const double least_ms = LeastEstimateMs(problem, layers_.device, false);
  const ProblemReach reach(layers_.reach, problem, layers_.device);
  const bool mixed = IsMixedGemm(problem);
  const Times plain_by_rule = mixed ? rules.EstimatesMs(PlainForm(std::get<Gemm>(problem)), candidates) : Times();

  for (size_t i = 0; i < unmeasured.size(); ++i) {
    const Candidate& candidate = unmeasured[i];
    if (candidate.workspace_bytes == kWorkspaceFromRecord) continue;
    const Solver& solver = solvers_[candidate.solver];
    Prediction& guess = predictions[i];
    const Source source = guess.time_ms > 0 ? Source::kModel : Source::kRule;
    if (source == Source::kRule) {
      guess = RulesGuess(lineup.BetterEstimateMs(i) > 0 ? lineup.BetterEstimateMs(i) : lineup.EstimateMs(i));
    } else {
      if (mixed) AllowForMixing(lineup.EstimateMs(i), plain_by_rule[i], guess);
      guess = reach.Bound(guess, solver.algorithm);
    }
    const double floor =
        guess.low_ms < least_ms ? LeastEstimateMs(problem, layers_.device, ReducesArithmetic(solver)) : 0;
    const double time = std::max(guess.time_ms, floor);
    ranking.push_back({&solver, time, std::max(guess.low_ms, floor), guess.high_ms * (time / guess.time_ms),
                       candidate.workspace_bytes, source, candidate.deterministic, guess.borrowing, guess.borrowed_from,
                       solver.config});
  }
}

void Merger::TraceEstimates(const Problem& problem, const Candidates& admitted, std::span<SolverTrace> traces) const {
  std::vector<Prediction> predictions(admitted.size());
  const Lineup lineup(*layers_.rules, problem, {admitted.data(), admitted.size()});
  if (layers_.model != nullptr) layers_.model->Predict(lineup, predictions);
  for (size_t i = 0; i < admitted.size(); ++i) {
    SolverTrace& trace = traces[admitted[i].solver];
    trace.rule_estimate_ms = lineup.EstimateMs(i);
    if (predictions[i].time_ms <= 0) continue;
    trace.prediction = predictions[i];
    trace.model_provenance = layers_.model->Provenance(admitted[i].solver);
  }
}

}  // namespace firstpick
