#include "integrations/miopen/plan.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "engine/rank/confidence.h"

namespace firstpick::exec {
namespace {

// A solver that needs no compilation is nearly as fast within this ratio or this time. A compilation takes a second or
// more, which a gain of 10 us repays only after 100,000 calls.
constexpr double kNearlyAsFast = 1.25;
constexpr double kNegligibleMs = 0.01;

// The least that a rival must promise over the best time so far, if timing it takes a compilation.
constexpr double kWorthCompilingMs = 0.1;

constexpr int kTimedRuns = 3;
constexpr double kHopeless = 2;  // times the best so far: one run is then enough

constexpr size_t kMostListed = 10;  // PyTorch throws on more

bool IsNaive(const Solution& solution) { return solution.solver->name.starts_with("ConvDirectNaive"); }

// MIOpen counts these as needing no compilation, but builds their im2col kernels for the shape.
bool RearrangesForGemm(const Solution& s) { return s.solver->algorithm == Algorithm::kGemm && s.workspace_bytes > 0; }

void EraseIf(Ranking& list, size_t from, const auto& condition) {
  list.erase(std::remove_if(list.begin() + std::min(from, list.size()), list.end(), condition), list.end());
}

void MoveToFront(Ranking& list, Solution* solution) { std::rotate(list.begin(), solution, solution + 1); }

void AvoidCompilation(Ranking& list) {
  if (list.empty() || !list.front().solver->needs_compile || IsMeasured(list.front().source)) return;
  const double limit_ms = std::max(list.front().time_ms * kNearlyAsFast, list.front().time_ms + kNegligibleMs);
  Solution* const ready = std::ranges::find_if(list, [](const Solution& s) { return !s.solver->needs_compile; });
  if (ready != list.end() && ready->time_ms <= limit_ms) MoveToFront(list, ready);
}

std::optional<double> TimeOne(Library& library, const Solver& solver, double best_ms) {
  // The first run loads the kernels.
  if (!library.Compile(solver) || !library.Run(solver)) return std::nullopt;
  std::optional<double> least;
  for (int run = 0; run < kTimedRuns && least.value_or(0) <= kHopeless * best_ms; ++run) {
    const std::optional<double> ms = library.Time(solver);
    if (!ms) return std::nullopt;
    least = std::min(*ms, least.value_or(*ms));
  }
  return least;
}

size_t SlotOf(std::optional<Algorithm> algorithm) {
  return algorithm ? static_cast<size_t>(*algorithm) : kAlgorithmNames.size();
}

}  // namespace

Plan::Plan(const Problem& problem, const Ranking& ranking, const Device& device, Memory& memory, Library& library)
    : problem_(problem), device_(device), memory_(memory) {
  if (memory.WasSearched(problem, false)) searched_before_ = Search::kNarrow;
  if (memory.WasSearched(problem, true)) searched_before_ = Search::kWide;
  for (const Solution& solution : ranking) {
    Candidate candidate{solution};
    candidate.verdict = library.Ask(*solution.solver, candidate.solution.workspace_bytes);
    if (candidate.verdict == Library::Verdict::kRefused) continue;
    has_record_ |= IsMeasured(solution.source);
    timed_before_ |= memory.Measured(problem, *solution.solver).has_value();
    candidates_.push_back(candidate);
  }
}

Plan::Candidate& Plan::CandidateOf(const Solution& solution) {
  return *std::ranges::find(candidates_, solution.solver, [](const Candidate& c) { return c.solution.solver; });
}

// With the solvers that are still undecided.
Ranking Plan::Predicted(int64_t workspace_bytes) const {
  Ranking trusted, suspect, failed_before;
  for (const Candidate& c : candidates_) {
    if (c.failed || c.verdict == Library::Verdict::kRefused || c.solution.workspace_bytes > workspace_bytes) continue;
    const Memory::Standing standing = memory_.StandingOf(problem_, *c.solution.solver);
    (standing == Memory::Standing::kFailedHere ? failed_before
     : standing == Memory::Standing::kSuspect  ? suspect
                                               : trusted)
        .push_back(c.solution);
  }
  AvoidCompilation(trusted);
  // A failure on another problem is no reason to be a hundred times slower on this one.
  trusted.insert(std::ranges::find_if(trusted, IsNaive), suspect.begin(), suspect.end());
  trusted.insert(trusted.end(), failed_before.begin(), failed_before.end());
  return trusted;
}

// The pick and the rivals that are worth timing against it. Estimates move as more is learned, so a later run would
// find new rivals; it looks for them only in a wider search.
Ranking Plan::Contenders(Ranking list, Search search) const {
  if (list.empty()) return list;
  EraseIf(list, 1, [&](const Solution& rival) {
    return search <= searched_before_ || IsNaive(rival) || (rival.solver->needs_compile && search != Search::kWide) ||
           memory_.StandingOf(problem_, *rival.solver) != Memory::Standing::kTrusted;
  });
  return ToVerify(list, device_);
}

Ranking Plan::Confirmed(Library& library, int64_t workspace_bytes, Search search) {
  const auto is_undecided = [&](const Solution& s) { return CandidateOf(s).verdict == Library::Verdict::kUndecided; };
  Ranking list = Predicted(workspace_bytes);
  const auto matters = [&](const Solution& s) { return is_undecided(s) && memory_.Measured(problem_, *s.solver); };
  if (!asked_thoroughly_ &&
      (std::ranges::any_of(Contenders(list, search), is_undecided) || std::ranges::any_of(list, matters))) {
    asked_thoroughly_ = true;
    Ranking all;
    for (const Candidate& candidate : candidates_) all.push_back(candidate.solution);
    library.AskThoroughly(all);
    for (Candidate& c : candidates_) {
      if (c.verdict != Library::Verdict::kUndecided) continue;
      c.verdict = library.Ask(*c.solution.solver, c.solution.workspace_bytes);
      if (c.verdict == Library::Verdict::kUndecided) c.verdict = Library::Verdict::kRefused;
    }
    list = Predicted(workspace_bytes);
  }
  EraseIf(list, 0, is_undecided);
  return list;
}

// What was timed here decides, once the predicted pick is among it. The naive solver competes with its estimate.
Ranking Plan::WithMeasurements(Ranking list) const {
  if (list.empty() || IsMeasured(list.front().source)) return list;
  Ranking timed, rest;
  for (Solution solution : list) {
    const bool is_pick = timed.empty() && rest.empty();
    const bool trusted = is_pick || memory_.StandingOf(problem_, *solution.solver) != Memory::Standing::kFailedHere;
    const std::optional<double> ms = trusted ? memory_.Measured(problem_, *solution.solver) : std::nullopt;
    if (is_pick && !ms && !IsNaive(solution)) {
      if (!timed_before_ || searched_before_ == Search::kNone) return list;
      solution.time_ms = solution.time_high_ms;  // a newcomer must surely beat what an earlier search found
    }
    if (ms) solution.time_ms = *ms, solution.source = Source::kUserDb;
    (ms || is_pick ? timed : rest).push_back(solution);
  }
  std::ranges::stable_sort(timed, {}, &Solution::time_ms);
  timed.insert(timed.end(), rest.begin(), rest.end());
  return timed;
}

// False if one fails, which may leave other contenders.
bool Plan::TimeAll(Library& library, Ranking contenders, Search search) {
  const Solver* const pick = contenders.front().solver;
  const auto is_costly = [&](const Solution& s) {
    return search == Search::kNarrow && s.solver != pick && RearrangesForGemm(s);
  };
  std::ranges::stable_partition(contenders, std::not_fn(is_costly));
  Ranking timed;
  double best_ms = HUGE_VAL;
  bool all_work = true;
  for (Solution solution : contenders) {
    if (IsNaive(solution)) continue;
    std::optional<double> ms = memory_.Measured(problem_, *solution.solver);
    if (!ms && is_costly(solution) && solution.time_ms + kWorthCompilingMs > best_ms) continue;
    if (!ms) {
      ms = TimeOne(library, *solution.solver, best_ms);
      if (!ms) {
        Fail(solution.solver->id);
        all_work = false;
        break;
      }
      solution.time_ms = *ms;
      if (*ms > 0) timed.push_back(solution);
    }
    best_ms = std::min(best_ms, *ms);
  }
  if (!timed.empty()) memory_.KeepMeasurements(problem_, timed);
  return all_work;
}

// Failures are kept only now that another solver has shown the problem and the device to be sound.
void Plan::Choose(const Solution& solution, std::optional<Algorithm> algorithm) {
  chosen_[SlotOf(algorithm)] = solution;
  memory_.KeepSuccess(*solution.solver);
  for (Candidate& c : candidates_) {
    if (c.failed && !std::exchange(c.failure_kept, true)) memory_.KeepFailure(problem_, *c.solution.solver);
  }
}

const Ranking& Plan::List(Library& library) {
  if (listed_) return *listed_;
  if (memory_.HasFailures() && Find(library, kAnyWorkspace, Search::kNone).empty()) ForgetFailures();
  Ranking list = WithMeasurements(Confirmed(library, kAnyWorkspace, Search::kNone));
  // Some callers try every solution that they are given.
  EraseIf(list, 1, [](const Solution& s) { return s.solver->needs_compile && !IsMeasured(s.source); });
  // The last place goes to the naive solver, for callers that cannot spare any workspace.
  size_t place = 0;
  EraseIf(list, 0, [&](const Solution& s) { return ++place >= kMostListed && !IsNaive(s); });
  return listed_.emplace(std::move(list));
}

int64_t Plan::WorkspaceToFind(Library& library, Search search) {
  const Ranking list = Confirmed(library, kAnyWorkspace, search);
  int64_t bytes = list.empty() ? 0 : WithMeasurements(list).front().workspace_bytes;
  for (const Solution& solution : Contenders(list, search)) bytes = std::max(bytes, solution.workspace_bytes);
  return bytes;
}

Ranking Plan::Find(Library& library, int64_t workspace_bytes, Search search) {
  listed_.reset();
  while (true) {
    Ranking list = Confirmed(library, workspace_bytes, search);
    if (list.empty()) return list;
    if (const Ranking contenders = Contenders(list, search);
        contenders.size() > 1 && !TimeAll(library, contenders, search)) {
      continue;
    }
    list = WithMeasurements(std::move(list));
    if (library.Compile(*list.front().solver)) {
      Choose(list.front(), list.front().solver->algorithm);
      if (search != Search::kNone) memory_.KeepSearch(problem_, search == Search::kWide);
      return list;
    }
    Fail(list.front().solver->id);
  }
}

bool Plan::Run(Library& library, std::optional<Algorithm> algorithm, int64_t workspace_bytes) {
  if (const std::optional<Solution>& chosen = chosen_[SlotOf(algorithm)];
      chosen && chosen->workspace_bytes <= workspace_bytes) {
    if (library.Run(*chosen->solver)) return true;
    Fail(chosen->solver->id);
  }
  while (true) {
    Ranking list = WithMeasurements(Confirmed(library, workspace_bytes, Search::kNone));
    if (list.empty()) return false;
    // After a failure the algorithm no longer matters: the next of its kind may be the naive solver.
    if (std::ranges::none_of(candidates_, &Candidate::failed)) {
      Solution* const asked = std::ranges::find(list, algorithm, [](const Solution& s) { return s.solver->algorithm; });
      if (asked != list.end()) MoveToFront(list, asked);
    }
    if (library.Run(*list.front().solver)) {
      Choose(list.front(), algorithm);
      return true;
    }
    Fail(list.front().solver->id);
  }
}

bool Plan::Offered(int64_t id) const {
  return std::ranges::any_of(candidates_, [&](const Candidate& c) {
    return c.solution.solver->id == id && c.verdict == Library::Verdict::kApplies;
  });
}

bool Plan::HasFailed(int64_t id) const {
  return std::ranges::any_of(candidates_, [&](const Candidate& c) { return c.failed && c.solution.solver->id == id; });
}

void Plan::Fail(int64_t id) {
  for (Candidate& candidate : candidates_) candidate.failed |= candidate.solution.solver->id == id;
  for (std::optional<Solution>& chosen : chosen_) {
    if (chosen && chosen->solver->id == id) chosen.reset();
  }
  listed_.reset();
}

void Plan::ForgetFailures() {
  for (Candidate& candidate : candidates_) candidate.failed = candidate.failure_kept;
  listed_.reset();
}

}  // namespace firstpick::exec
