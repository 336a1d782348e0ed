#include "integrations/miopen/gpu.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/device_table.h"
#include "engine/select/selector.h"

namespace firstpick::exec {
namespace {

// It keeps the cost of learning a timing under a millisecond.
constexpr size_t kMostLearnedPerAlgorithm = 1000;
// More would slow the program's start. The calibration has the rest.
constexpr size_t kProblemsRelearned = 200;

}  // namespace

absl::Status Gpu::Open() {
  FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(options_, nullptr, kMostLearnedPerAlgorithm));
  learner_.emplace(std::move(learner));
  ReadEarlierResults();
  LearnKeptTimes();
  return absl::OkStatus();
}

void Gpu::ReadEarlierResults() {
  const std::string cache = options_.environment->CacheFolder();
  if (cache.empty()) return;
  const std::string stem = absl::StrFormat("%s/measured/%s.HIP.%d_%d_%d_firstpick", cache, DatabaseBaseName(device_),
                                           options_.miopen_version.major_number, options_.miopen_version.minor_number,
                                           options_.miopen_build.patch.value_or(0));
  if (absl::StatusOr<FindDb> times = FindDb::Load(stem + ".ufdb.txt"); times.ok()) earlier_times_ = *std::move(times);
  std::ifstream failures(stem + ".failed");
  for (std::string line; std::getline(failures, line);) {
    std::string_view pair = line;
    const std::optional<time_t> second = ParseNumber<time_t>(TakeUntil(pair, ' '));
    if (second > time(nullptr) - select::Policy().failure_seconds) earlier_failures_.emplace(pair);
  }
}

void Gpu::LearnKeptTimes() {
  size_t room = kProblemsRelearned;
  for (const select::Task& task : memory_.store().Tasks()) {
    if (task.build != memory_.options().build || room == 0) continue;
    Times times;
    for (const auto& [label, experience] : memory_.store().HistoryOf(task).candidates) {
      if (experience.TimeMs()) times[label] = *experience.TimeMs();
    }
    if (times.empty()) continue;
    if (const absl::StatusOr<Problem> problem = ParseKey(task.kernel); problem.ok()) Learn(*problem, times);
    --room;
  }
  for (size_t end = earlier_times_ ? earlier_times_->size() : 0; end > 0 && room > 0; --end, --room) {
    const Problem problem = (*earlier_times_)[end - 1].problem();
    Learn(problem, EarlierTimes(problem));
  }
}

Gpu::Times Gpu::EarlierTimes(const Problem& problem) const {
  Times times;
  const std::optional<FindDb::Record> record = earlier_times_ ? earlier_times_->Find(problem) : std::nullopt;
  for (const FindDb::Entry& entry : record ? record->entries : std::span<const FindDb::Entry>()) {
    if (entry.time_ms > 0) times[earlier_times_->names()[entry.name].text] = entry.time_ms;
  }
  return times;
}

Ranking Gpu::Rank(const Problem& problem, const Limits& limits) {
  const std::lock_guard lock(mutex_);
  return ranker().Rank(problem, limits).value_or(Ranking());
}

void Gpu::Learn(const Problem& problem, const Times& times) {
  const std::span<const Solver> solvers = learner_->engine().solvers();
  std::vector<Learner::Timing> timings;
  for (const auto& [label, time_ms] : times) {
    if (const std::optional<uint32_t> index = FindSolver(solvers, label))
      timings.push_back({&solvers[*index], time_ms});
  }
  const std::lock_guard lock(mutex_);
  learner_->Learn(problem, timings);
}

// The perf-dbs are read when the first prediction is at stake. If one cannot be, there are no predictions.
std::map<int64_t, std::string> Gpu::PredictConfigs(const Problem& problem, const Ranking& ranking) {
  const std::lock_guard lock(mutex_);
  if (!picker_) {
    if (!without_databases_) without_databases_ = ConfigPicker::Create(ranker(), {.use_databases = false});
    if (!without_databases_->ok()) return {};
    const Configs possible = (*without_databases_)->Pick(problem, ranking);
    if (std::ranges::all_of(possible, &std::string_view::empty, &Config::text)) return {};
    picker_ = ConfigPicker::Create(ranker(), options_);
  }
  if (!picker_->ok() || !(*picker_)->notes().empty()) return {};
  const Configs configs = (*picker_)->Pick(problem, ranking);
  std::map<int64_t, std::string> predicted;
  for (size_t i = 0; i < configs.size(); ++i) {
    if (configs[i].text.empty() || configs[i].source != Source::kModel) continue;
    predicted[ranking[i].solver->id] = configs[i].text;
  }
  return predicted;
}

void Gpu::ApplyEarlierResults(const Problem& problem, Offers& offers) const {
  const Times times = offers.empty() || offers.front().recorded ? Times() : EarlierTimes(problem);
  for (Offer& offer : offers) {
    offer.failed_before = earlier_failures_.contains(offer.solver + ' ' + FormatKey(problem));
    offer.timed_before = times.contains(offer.solver);
  }
  const auto untimed = std::ranges::stable_partition(offers, &Offer::timed_before);
  std::ranges::stable_sort(offers.begin(), untimed.begin(), {}, [&](const Offer& o) { return times.at(o.solver); });
  // Those times were never taken again, so a loser's may be noise, and must not put its trial off.
  for (Offer& offer : std::span(offers.begin(), untimed.begin())) {
    offer.time_ms = std::min(offer.time_ms, times.at(offer.solver));
  }
}

}  // namespace firstpick::exec
