#include "workflows/workload/diagnosis.h"

#include <algorithm>
#include <map>

#include "engine/base/status.h"

namespace firstpick::workload {
namespace {

// A formula may round a workspace up by this much.
constexpr int64_t kWorkspaceSlack = 1024;

// MIOpen's search for a sibling part's system database matches nothing in these releases.
bool FindsSiblings(Version version) { return version < Version{3, 2} || version > Version{3, 5}; }

Record LookUp(const Problem& problem, const Ranker& ranker) {
  if (OperationOf(problem) != Operation::kConvolution ||
      !ranker.catalogue_info(Operation::kConvolution).has_miopen_files)
    return Record::kNotNeeded;
  for (const Database& database : ranker.engine(Operation::kConvolution).databases()) {
    const bool system = database.source == Source::kSystemDb;
    if (database.measured_on && !(system && FindsSiblings(ranker.miopen_version()))) continue;
    if (database.records->Find(problem)) return system ? Record::kSystem : Record::kUser;
    if (database.records->HasPrediction(problem)) return Record::kPredicted;
  }
  return Record::kMissing;
}

bool Searches(const LoggedProblem& logged, Record record, const SearchHabits& habits) {
  if (record == Record::kNotNeeded) return false;
  if (logged.searched || logged.chosen) return logged.searched;
  if (logged.finds == 0 && logged.immediate_calls == logged.calls) return false;
  return habits.ignores_records || (record == Record::kMissing && !habits.guesses);
}

void AddRoofline(const Device& device, ProblemDiagnosis& diagnosis) {
  const Problem& problem = diagnosis.logged->problem;
  const double arithmetic_ms = 1000 * Flops(problem) / device.MatrixFlops(problem);
  const double memory_ms = 1000 * TensorBytes(problem) / device.bandwidth;
  diagnosis.roofline_ms = std::max(arithmetic_ms, memory_ms);
  diagnosis.bound = arithmetic_ms >= memory_ms ? Bound::kArithmetic : Bound::kMemory;
  const double launch_ms = RooflineMs(problem, device) - diagnosis.roofline_ms;
  if (diagnosis.roofline_ms < launch_ms) diagnosis.bound = Bound::kLaunch;
}

// Nothing if the logged solver does not apply: ranks that share a log may put a choice after another's command.
std::optional<Choice> CompareChoice(const LoggedProblem& logged, const Ranking& all, const Solution& pick) {
  const auto* const chosen =
      std::ranges::find_if(all, [&](const Solution& each) { return each.solver->IsCalled(logged.chosen->solver); });
  if (chosen == all.end()) return std::nullopt;
  Choice choice{chosen->solver, pick, logged.chosen->time_ms, std::nullopt};
  for (const LoggedTime& timed : logged.timed) {
    if (pick.solver->IsCalled(timed.solver)) choice.pick_ms = timed.time_ms;
  }
  if (chosen->solver == pick.solver) choice.pick_ms = choice.time_ms;
  choice.slowdown =
      choice.pick_ms ? choice.time_ms / *choice.pick_ms : std::min(choice.time_ms, chosen->time_ms) / pick.time_ms;
  return choice;
}

// MIOpen keeps what its search measures in the user's database. An estimate leads only if it is surely faster.
void UseLoggedTimes(const LoggedProblem& logged, Ranking& ranking) {
  std::vector<LoggedTime> times = logged.timed;
  if (logged.chosen) times.push_back(*logged.chosen);
  bool is_timed = false;
  for (const LoggedTime& timed : times) {
    for (Solution& each : ranking) {
      if (!each.solver->IsCalled(timed.solver)) continue;
      const double ms = timed.time_ms;
      each = {each.solver, ms, ms, ms, each.workspace_bytes, Source::kUserDb, each.deterministic};
      is_timed = true;
    }
  }
  if (is_timed) std::ranges::stable_sort(ranking, {}, &Solution::time_high_ms);
}

// Finds the problems that warnings are about. A warning names none, but its size is a fingerprint.
class WarningJudge {
 public:
  WarningJudge(const Log& log, const Ranker& ranker, Limits limits)
      : log_(log), ranker_(ranker), limits_(std::move(limits)) {
    limits_.max_workspace_bytes.reset();
    limits_.max_solutions = SIZE_MAX;
    for (size_t i = 0; i < log.problems.size(); ++i) {
      for (const Solution& solution : RankingOf(i)) {
        if (solution.workspace_bytes > 0) needs_.emplace(std::pair(solution.solver, solution.workspace_bytes), i);
      }
    }
  }

  void Judge(const WorkspaceWarning& warning, std::vector<WarningDiagnosis>& out) const {
    const std::span<const Solver> solvers = ranker_.engine(Operation::kConvolution).solvers();
    const size_t before = out.size();
    if (const std::optional<uint32_t> index = FindSolver(solvers, warning.solver)) {
      for (const size_t problem : Suspects(warning, solvers[*index])) JudgeOn(warning, solvers[*index], problem, out);
    }
    if (out.size() == before) out.push_back({&warning});
  }

 private:
  Ranking RankingOf(size_t problem) const { return ranker_.Rank(log_.problems[problem].problem, limits_).value(); }

  // Those that match in both size and place; else in size; else a Find call that it follows.
  std::vector<size_t> Suspects(const WorkspaceWarning& warning, const Solver& solver) const {
    std::vector<size_t> sized;
    for (auto need = needs_.lower_bound({&solver, warning.required_bytes});
         need != needs_.end() && need->first.first == &solver &&
         need->first.second - warning.required_bytes <= kWorkspaceSlack;
         ++need) {
      sized.push_back(need->second);
    }
    std::vector<size_t> placed = warning.after;
    std::erase_if(placed, [&](size_t problem) {
      return sized.empty() ? log_.problems[problem].finds == 0 : std::ranges::count(sized, problem) == 0;
    });
    return placed.empty() ? sized : placed;
  }

  void JudgeOn(const WorkspaceWarning& warning, const Solver& solver, size_t problem,
               std::vector<WarningDiagnosis>& out) const {
    const Ranking ranking = RankingOf(problem);
    const auto* const skipped = std::ranges::find(ranking, &solver, &Solution::solver);
    if (skipped == ranking.end()) return;
    // The order, and not the estimate, says which is better: a solver may be held behind a measured one.
    const auto* const fitting = std::ranges::find_if(ranking, [&](const Solution& solution) {
      return solution.solver != &solver && solution.workspace_bytes <= warning.provided_bytes;
    });
    WarningDiagnosis judged{&warning, Verdict::kHarmless, &log_.problems[problem], *skipped};
    if (skipped < fitting) judged.verdict = skipped == ranking.begin() ? Verdict::kCostsWinner : Verdict::kCostsTime;
    if (fitting != ranking.end()) {
      judged.best_fitting = *fitting;
      judged.lost_ms = ProblemDiagnosis{judged.logged}.weight() * std::max(fitting->time_ms - skipped->time_ms, 0.0);
    }
    out.push_back(judged);
  }

  const Log& log_;
  const Ranker& ranker_;
  Limits limits_;
  std::multimap<std::pair<const Solver*, int64_t>, size_t> needs_;  // a solver's workspace, and on which problem
};

// A change is made to a layer, and so to all its directions.
std::string LayerOf(Problem problem) {
  if (auto* const p = std::get_if<Convolution>(&problem)) p->direction = Direction::kForward;
  return FormatKey(problem);
}

// A change over the whole workload.
struct Sum {
  Balance balance;
  double ends_ms = 0;  // the copies at the ends of a network, taken for those of its largest layer
  bool is_large_somewhere = false;
};

void AddChangesOfLayer(std::span<ProblemDiagnosis* const> layer, const Ranker& ranker, const Limits& limits,
                       std::map<std::string_view, Sum>& sums) {
  std::vector<std::pair<ProblemDiagnosis*, Change>> tried;
  std::map<std::string_view, Balance> balances;
  for (ProblemDiagnosis* const problem : layer) {
    const Solution& now = problem->solutions.front();
    for (Change& change : TryChanges(problem->logged->problem, now, ranker, limits)) {
      balances[change.name].Add(problem->weight(), now, change);
      tried.emplace_back(problem, std::move(change));
    }
  }
  for (auto& [problem, change] : tried) {
    const Solution& now = problem->solutions.front();
    const bool is_large = balances[change.name].IsLargeGain();
    if (is_large && change.time_ms() < now.time_ms) problem->changes.push_back(change);
    if (!is_large && change.parts > 1 &&
        static_cast<double>(change.parts) * change.gained.front().time_low_ms + change.copies_ms < problem->time_ms()) {
      problem->experiment = change;
    }
    if (!is_large && !change.IsThroughout()) continue;
    Sum& sum = sums[change.name];
    sum.is_large_somewhere |= is_large;
    if (change.IsThroughout())
      sum.ends_ms = std::max(sum.ends_ms, problem->weight() * std::exchange(change.copies_ms, 0));
    sum.balance.Add(problem->weight(), now, change);
  }
}

void AddChanges(const Ranker& ranker, const Limits& limits, Diagnosis& diagnosis) {
  std::map<std::string, std::vector<ProblemDiagnosis*>> layers;
  for (ProblemDiagnosis& problem : diagnosis.problems) {
    // An estimate says nothing of what would change a time that was measured.
    if (!problem.solutions.empty() && !problem.logged->tuned)
      layers[LayerOf(problem.logged->problem)].push_back(&problem);
  }
  std::map<std::string_view, Sum> sums;
  for (const auto& [key, layer] : layers) AddChangesOfLayer(layer, ranker, limits, sums);
  for (auto& [name, sum] : sums) {
    Balance& balance = sum.balance;
    balance.after_high_ms += sum.ends_ms;
    if (!sum.is_large_somewhere || !balance.IsSure()) continue;
    diagnosis.changes.push_back(
        {std::string(name), diagnosis.total_ms - balance.before_ms + balance.after_ms + sum.ends_ms});
  }
  std::ranges::sort(diagnosis.changes, {}, &WholeChange::total_ms);
}

}  // namespace

absl::StatusOr<Diagnosis> Diagnose(const Log& log, const Ranker& ranker, const Limits& limits,
                                   const SearchHabits& habits) {
  // A shorter list does not make its pick surer.
  Limits uncut = limits;
  uncut.max_solutions = SIZE_MAX;
  Diagnosis diagnosis;
  SearchEstimator searches(habits);
  for (const LoggedProblem& logged : log.problems) {
    FP_ASSIGN_OR_RETURN(const Ranking all, ranker.Rank(logged.problem));
    FP_ASSIGN_OR_RETURN(Ranking allowed, ranker.Rank(logged.problem, uncut));
    std::optional<Choice> choice;
    if (logged.chosen && !allowed.empty()) choice = CompareChoice(logged, all, allowed.front());
    // Times that follow a choice which does not fit are another rank's too.
    if (choice || !logged.chosen) UseLoggedTimes(logged, allowed);
    const std::span<const Solution> rivals(allowed.data(), allowed.size());
    const std::span<const Solution> listed = rivals.first(std::min(rivals.size(), limits.max_solutions));
    const Record record = LookUp(logged.problem, ranker);
    diagnosis.problems.push_back({.logged = &logged,
                                  .solutions = {listed.begin(), listed.end()},
                                  .record = record,
                                  .searches = Searches(logged, record, habits),
                                  .naive_only = all.size() == 1 && IsNaive(*all.front().solver),
                                  .confident = IsConfident(rivals, ranker.device())});
    ProblemDiagnosis& problem = diagnosis.problems.back();
    AddRoofline(ranker.device(), problem);
    if (problem.searches) problem.search_ms = searches.Add(logged, all);
    problem.choice = choice;
    problem.times_roofline = problem.time_ms() / RooflineMs(logged.problem, ranker.device());
    diagnosis.total_ms += problem.total_ms();
    diagnosis.calls += logged.calls;
  }
  diagnosis.search = searches.cost();
  std::ranges::sort(diagnosis.problems, {},
                    [](const ProblemDiagnosis& p) { return std::pair(-p.total_ms(), p.logged); });
  AddChanges(ranker, limits, diagnosis);

  if (log.warnings.empty() || !ranker.catalogue_info(Operation::kConvolution).has_miopen_files) return diagnosis;
  const WarningJudge judge(log, ranker, limits);
  for (const WorkspaceWarning& warning : log.warnings) judge.Judge(warning, diagnosis.warnings);
  std::ranges::sort(diagnosis.warnings, {},
                    [](const WarningDiagnosis& w) { return std::tuple(w.verdict, -w.lost_ms, w.warning, w.logged); });
  return diagnosis;
}

}  // namespace firstpick::workload
