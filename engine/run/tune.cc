#include "engine/run/tune.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <unordered_set>

#include "engine/base/status.h"
#include "engine/db/entry.h"
#include "engine/db/find_db.h"
#include "engine/db/store.h"
#include "engine/miopen/key.h"
#include "engine/rank/selection.h"

namespace firstpick {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kHopelessFactor = 20;
constexpr double kMostRepeats = 25;
constexpr double kSteadyMs = 1000;  // a run this long gains nothing from warm-up
constexpr std::chrono::seconds kSaveInterval(2);
// A save rewrites the file, so a large one is saved less often: after this many times what the last save took.
constexpr int kWorkPerSave = 20;

// Guesses at the work around the runs.
constexpr double kTestbedMs = 20;
constexpr double kVerifyMs = 2;
constexpr double kCompileMs = 2000;

bool IsHopeless(double time_ms, double best_ms, const TuneOptions& options) {
  return time_ms > std::max(options.slow_ms, kHopelessFactor * best_ms);
}

// How many runs the budget buys; 0 if one run is most of it.
int Repeats(double time_ms, const TuneOptions& options) {
  if (time_ms >= options.budget_ms / 2) return 0;
  return static_cast<int>(std::min(options.budget_ms / time_ms, kMostRepeats));
}

// A pick without a rival is no trial to the Selector, but a record needs its time.
std::optional<size_t> NextToTime(const select::Selector& selector) {
  if (!selector.IsSettled()) return selector.Trials().front();
  const std::optional<size_t> pick = selector.Pick();
  return pick && selector.standings()[*pick].samples == 0 ? pick : std::nullopt;
}

class Tuner {
 public:
  Tuner(Backend& backend, const TuneOptions& options) : backend_(backend), options_(options) {}

  absl::StatusOr<TuneTally> Run(std::span<const Problem> problems) {
    for (const Problem& problem : problems) FP_RETURN_IF_ERROR(backend_.Offers(options_.catalogue(problem)));
    FP_RETURN_IF_ERROR(Resume());
    // Now, so that a path that cannot be written costs no measurement.
    FP_RETURN_IF_ERROR(Save());
    absl::Status status;
    for (size_t i = 0; i < problems.size() && status.ok(); ++i) {
      tally_.interrupted = !options_.progress(static_cast<int64_t>(i));
      if (tally_.interrupted) break;
      status = Add(problems[i]);
      if (!unsaved_.empty() && Clock::now() > next_save_) status.Update(Save());
    }
    if (!unsaved_.empty()) status.Update(Save());
    FP_RETURN_IF_ERROR(status);
    return tally_;
  }

 private:
  absl::Status Resume() {
    if (access(options_.out.c_str(), F_OK) != 0) return absl::OkStatus();
    FP_ASSIGN_OR_RETURN(earlier_, FindDb::Load(options_.out));
    return absl::OkStatus();
  }

  // Adds to the file as it is now, since others may have written to it meanwhile.
  absl::Status Save() {
    const Clock::time_point start = Clock::now();
    FP_RETURN_IF_ERROR(StoreMeasurements(options_.out, unsaved_, options_.provenance));
    unsaved_.clear();
    next_save_ = start + std::max<Clock::duration>(kSaveInterval, kWorkPerSave * (Clock::now() - start));
    return absl::OkStatus();
  }

  absl::Status Add(const Problem& problem) {
    const std::string key = FormatKey(problem);
    if (!seen_.insert(key).second) return absl::OkStatus();
    if (earlier_ && earlier_->Find(problem)) {
      ++tally_.resumed;
      return absl::OkStatus();
    }
    absl::StatusOr<std::vector<Solution>> measured = MeasureAll(problem, key);
    if (measured.ok() && !measured->empty()) {
      std::ranges::stable_sort(*measured, {}, &Solution::time_ms);
      AppendRecord(unsaved_, problem, *measured);
      ++tally_.tuned;
      tally_.measured += std::ssize(*measured);
      return absl::OkStatus();
    }
    const absl::Status& status = measured.status();
    const bool device_works = status.ok() || absl::IsResourceExhausted(status) || absl::IsInvalidArgument(status);
    if (!device_works) return WithContext(key, status);
    options_.warn(absl::StrFormat("%s: %s", key, status.ok() ? "no solver ran" : MessageOf(status)));
    ++tally_.unmeasured;
    tally_.lacked_memory |= absl::IsResourceExhausted(status);
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Solution>> MeasureAll(const Problem& problem, const std::string& key) {
    FP_ASSIGN_OR_RETURN(const Ranking ranked, options_.rank(problem));
    std::optional<Testbed> testbed;
    std::vector<Solution> measured;
    double best_ms = std::numeric_limits<double>::infinity();
    double optimism = 1;      // of the best solver's expected time, which the others' probably share
    select::Store store({});  // the find-db is what lasts
    select::Selector selector(TaskOf(problem, options_.catalogue(problem), ""), CandidatesOf(ranked), store,
                              options_.policy);
    while (const std::optional<size_t> next = NextToTime(selector)) {
      Solution solution = ranked[*next];
      if (IsHopeless(solution.time_ms * optimism, best_ms, options_)) {
        ++tally_.too_slow;
        selector.Failed(*next, "too slow to time");
        continue;
      }
      if (!testbed) {
        FP_ASSIGN_OR_RETURN(testbed, Testbed::Create(backend_, problem, options_.scrutiny));
      }
      const absl::StatusOr<double> time_ms = Measure(*testbed, problem, solution);
      if (time_ms.ok()) {
        if (*time_ms < best_ms && solution.time_ms > 0) optimism = std::max(1.0, *time_ms / solution.time_ms);
        solution.time_ms = *time_ms;
        best_ms = std::min(best_ms, *time_ms);
        measured.push_back(solution);
        selector.Timed(*next, *time_ms);
        continue;
      }
      const absl::Status& status = time_ms.status();
      if (absl::IsUnavailable(status)) return status;
      options_.warn(absl::StrFormat("%s: dropped %s: %s", key, solution.solver->Label(), status.message()));
      selector.Failed(*next, std::string(status.message()));
      const bool refused = absl::IsFailedPrecondition(status) || absl::IsResourceExhausted(status);
      ++(refused ? tally_.refused : tally_.wrong);
      if (!refused) testbed.reset();
    }
    return measured;
  }

  absl::StatusOr<double> Measure(Testbed& testbed, const Problem& problem, Solution& solution) {
    FP_ASSIGN_OR_RETURN(solution.workspace_bytes, backend_.Confirm(problem, options_.catalogue(problem), solution));
    FP_ASSIGN_OR_RETURN(const std::unique_ptr<Plan> plan,
                        backend_.Prepare(problem, options_.catalogue(problem), solution));
    FP_ASSIGN_OR_RETURN(const Verification first, testbed.Verify(*plan, solution));
    if (first.time_ms >= kSteadyMs) return first.time_ms;
    // The verified run may have loaded code, so a second one says how many repeats the budget buys.
    FP_ASSIGN_OR_RETURN(const Timing once, testbed.Time(*plan, solution, 0, 1));
    const int repeats = Repeats(once.median_ms, options_);
    if (repeats == 0) return once.median_ms;
    FP_ASSIGN_OR_RETURN(const Timing timing, testbed.Time(*plan, solution, 0, repeats));
    return timing.median_ms;
  }

  Backend& backend_;
  const TuneOptions& options_;
  TuneTally tally_;
  std::optional<FindDb> earlier_;
  std::unordered_set<std::string> seen_;
  std::string unsaved_;
  Clock::time_point next_save_;
};

}  // namespace

absl::StatusOr<TuneTally> Tune(Backend& backend, std::span<const Problem> problems, const TuneOptions& options) {
  return Tuner(backend, options).Run(problems);
}

double ExpectedTuningMs(const Ranking& ranked, const TuneOptions& options) {
  double total = kTestbedMs;
  double best_ms = std::numeric_limits<double>::infinity();
  for (const Solution& solution : ranked) {
    if (IsHopeless(solution.time_ms, best_ms, options)) continue;
    best_ms = std::min(best_ms, solution.time_ms);
    const int runs = solution.time_ms >= kSteadyMs ? 1 : 2 + Repeats(solution.time_ms, options);
    total += (solution.solver->needs_compile ? kCompileMs : 0) + kVerifyMs + runs * solution.time_ms;
  }
  return total;
}

}  // namespace firstpick
