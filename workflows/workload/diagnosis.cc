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
  Choice choice{chosen->solver, logged.chosen->time_ms, std::nullopt};
  for (const LoggedTime& timed : logged.timed) {
    if (pick.solver->IsCalled(timed.solver)) choice.pick_ms = timed.time_ms;
  }
  if (chosen->solver == pick.solver) choice.pick_ms = choice.time_ms;
  choice.slowdown = choice.pick_ms ? choice.time_ms / *choice.pick_ms : chosen->time_ms / pick.time_ms;
  return choice;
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

// Keeps the problems' large gains, and sums every change over the workload.
void AddChanges(const Ranker& ranker, const Limits& limits, Diagnosis& diagnosis) {
  struct Sum {
    double saved_ms = 0;
    bool large_somewhere = false;
  };
  std::map<std::string_view, Sum> sums;
  for (ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.solutions.empty()) continue;
    const Solution& now = problem.solutions.front();
    for (const Change& change : TryChanges(problem.logged->problem, now, ranker, limits)) {
      Sum& sum = sums[change.name];
      sum.saved_ms += problem.weight() * (now.time_ms - change.pick.time_ms);
      if (!IsLargeGain(now, change.pick)) continue;
      sum.large_somewhere = true;
      problem.changes.push_back(change);
    }
  }
  for (const auto& [name, sum] : sums) {
    if (sum.large_somewhere) diagnosis.changes.push_back({std::string(name), diagnosis.total_ms - sum.saved_ms});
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
    FP_ASSIGN_OR_RETURN(const Ranking allowed, ranker.Rank(logged.problem, uncut));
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
    if (!listed.empty()) {
      if (logged.chosen) problem.choice = CompareChoice(logged, all, listed.front());
      problem.times_roofline = (problem.choice ? problem.choice->time_ms : listed.front().time_ms) /
                               RooflineMs(logged.problem, ranker.device());
    }
    diagnosis.total_ms += problem.total_ms();
    diagnosis.calls += logged.calls;
  }
  diagnosis.search = searches.cost();
  std::ranges::sort(diagnosis.problems, {},
                    [](const ProblemDiagnosis& p) { return std::tuple(p.solutions.empty(), -p.total_ms(), p.logged); });
  AddChanges(ranker, limits, diagnosis);

  if (log.warnings.empty() || !ranker.catalogue_info(Operation::kConvolution).has_miopen_files) return diagnosis;
  const WarningJudge judge(log, ranker, limits);
  for (const WorkspaceWarning& warning : log.warnings) judge.Judge(warning, diagnosis.warnings);
  std::ranges::sort(diagnosis.warnings, {},
                    [](const WarningDiagnosis& w) { return std::tuple(w.verdict, -w.lost_ms, w.warning, w.logged); });
  return diagnosis;
}

}  // namespace firstpick::workload
