#include "engine/select/selector.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "absl/strings/str_join.h"
#include "engine/base/md5.h"
#include "engine/base/real_text.h"

namespace firstpick::select {
namespace {

using Basis = Standing::Basis;

// Times over the best: up to the first a rival needs all its samples, and past the second only one.
constexpr double kContending = 1.15;
constexpr double kHopeless = 3;

constexpr size_t kNeighboursSearched = 16;
// The fastest tell the most, and the cost of a belief grows with the square of this.
constexpr size_t kMostObserved = 64;
// An unfinished trial that began longer ago has surely crashed.
constexpr int64_t kLongestTrialSeconds = 60;

std::string Digest(const std::string& text) { return Md5Hex(text).substr(0, 12); }

int64_t SecondsSince(int64_t microsecond) { return (MicrosecondsSince1970() - microsecond) / 1'000'000; }

std::vector<Experience> ExperiencesOf(History history, const std::vector<std::string>& labels) {
  std::vector<Experience> experiences;
  for (const std::string& label : labels) experiences.push_back(history.candidates[label]);
  return experiences;
}

// Those with a time, the fastest first.
std::vector<std::pair<double, size_t>> ByTime(const std::vector<Experience>& experiences) {
  std::vector<std::pair<double, size_t>> timed;
  for (size_t i = 0; i < experiences.size(); ++i) {
    if (const std::optional<double> ms = experiences[i].TimeMs()) timed.emplace_back(*ms, i);
  }
  std::ranges::sort(timed);
  return timed;
}

void ObserveFastest(Belief& belief, std::vector<std::pair<double, size_t>> timed) {
  timed.resize(std::min(timed.size(), kMostObserved));
  for (const auto& [ms, candidate] : timed) belief.Observe(candidate, ms);
}

// The `same_as` of the results that count as right, or nothing if any do. While the search goes on, they stay those
// of `running` unless most of the whole list disagrees. In the end, results that no half of the list shares depend on
// the candidate by design, as random numbers may.
std::optional<std::string> RightResults(const std::vector<Experience>& experiences, const std::string& running,
                                        bool finished) {
  std::map<std::string, size_t> votes;
  size_t compared = 0;
  for (const Experience& experience : experiences) {
    if (!experience.same_as.empty()) ++votes[experience.same_as], ++compared;
  }
  for (const Experience& experience : experiences) {
    const size_t twice = 2 * votes[experience.same_as];
    if (twice > 0 && (finished ? twice >= compared : twice > experiences.size())) return experience.same_as;
  }
  return finished || running.empty() ? std::nullopt : std::optional(running);
}

bool IsOutvoted(const Experience& experience, const std::optional<std::string>& right) {
  return right && !experience.same_as.empty() && experience.same_as != *right;
}

}  // namespace

Selector::Selector(Task task, std::vector<Candidate> candidates, Store& store, Policy policy)
    : task_(std::move(task)), candidates_(std::move(candidates)), store_(&store), policy_(policy) {
  std::set<std::string> applicable;
  for (const Candidate& candidate : candidates_) {
    labels_.push_back(LabelOf(candidate));
    if (candidate.applies) applicable.insert(labels_.back());
  }
  list_digest_ = Digest(absl::StrJoin(applicable, "\n"));
  // One that is still being searched would pass its first guess on.
  for (const Task& neighbour : store.Neighbours(task_, kNeighboursSearched)) {
    const History history = store.HistoryOf(neighbour);
    std::vector<Experience> experiences = ExperiencesOf(history, labels_);
    const bool settled = !history.settled.empty();
    if (ByTime(experiences).size() < 2 || (nearest_ && !settled)) continue;
    nearest_ = neighbour;
    nearest_experiences_ = std::move(experiences);
    if (settled) break;
  }
  nearest_experiences_.resize(candidates_.size());
  FormPrior();
  ReadKernel();
  ReadTask();
  Decide();
}

void Selector::FormPrior() {
  prior_.emplace(candidates_);
  if (!nearest_) return;
  ObserveFastest(*prior_, ByTime(nearest_experiences_));
  prior_->MoveBy(Distance(task_, *nearest_));
}

void Selector::ReadTask() {
  History history = store_->HistoryOf(task_);
  was_settled_ = history.settled.contains(list_digest_);
  first_results_ = history.first_results;
  experiences_ = ExperiencesOf(std::move(history), labels_);
  for (Experience& experience : experiences_) {
    std::optional<Event>& failure = experience.failure;
    if (failure && SecondsSince(failure->microsecond) >= policy_.failure_seconds) failure.reset();
  }
  for (size_t i = 0; i < candidates_.size(); ++i) {
    if (!candidates_[i].applies) experiences_[i].failure = {0, Event::Kind::kFailed, labels_[i], "it does not apply"};
  }
}

void Selector::ReadKernel() {
  crashed_.assign(candidates_.size(), false);
  others_are_trying_ = false;
  for (const auto& [trial, microsecond] : store_->HistoryOf(KernelOf(task_)).unfinished) {
    for (size_t i = 0; i < labels_.size(); ++i) {
      if (labels_[i] != trial.first) continue;
      crashed_[i] = true;
      others_are_trying_ |= SecondsSince(microsecond) < kLongestTrialSeconds;
    }
  }
}

bool Selector::IsOut(size_t candidate) const {
  const Experience& experience = experiences_[candidate];
  return experience.failure || (crashed_[candidate] && experience.samples_ms.empty());
}

void Selector::ListTrials(size_t leader) {
  trials_.clear();
  if (!policy_.time_rivals || was_settled_) return;
  std::vector<std::pair<double, size_t>> timed = ByTime(experiences_);
  std::erase_if(timed, [&](const auto& entry) { return IsOut(entry.second); });
  Belief belief = *prior_;
  ObserveFastest(belief, timed.empty() ? decltype(timed){{prior_->TimeMs(leader), leader}} : timed);
  const double best_ms = experiences_[leader].TimeMs().value_or(belief.TimeMs(leader));

  std::vector<std::pair<double, size_t>> by_gain;
  for (size_t i = 0; i < candidates_.size(); ++i) {
    if (IsOut(i) || i == leader) continue;
    if (const std::optional<double> ms = experiences_[i].TimeMs()) {
      const size_t needed = *ms <= kContending * best_ms ? policy_.samples : *ms <= kHopeless * best_ms ? 2 : 1;
      // One that is about to take over comes first, and one that only checks a loser last.
      if (experiences_[i].samples_ms.size() < std::min(needed, policy_.samples)) {
        by_gain.emplace_back(*ms < best_ms ? 1 + best_ms / *ms : -*ms, i);
      }
      continue;
    }
    const double gain = belief.Gain(i, best_ms);
    const bool unknown = !candidates_[i].estimate && !nearest_experiences_[i].TimeMs();
    if (gain >= policy_.least_gain || unknown || candidates_[i].is_default)
      by_gain.emplace_back(std::min(gain, 1.0), i);
  }
  std::ranges::stable_sort(by_gain, std::greater(), &std::pair<double, size_t>::first);
  const bool has_rival = !by_gain.empty() || timed.size() > 1;
  if (has_rival && experiences_[leader].samples_ms.size() < policy_.samples) trials_.push_back(leader);
  for (const auto& [gain, candidate] : by_gain) trials_.push_back(candidate);
}

void Selector::Decide() {
  const std::optional<std::string> right_nearby = RightResults(nearest_experiences_, "", true);
  const auto arrange = [&](bool finished) {
    const std::optional<std::string> right = RightResults(experiences_, first_results_, finished);
    const auto place = [&](size_t i) {
      const Experience &here = experiences_[i], &nearby = nearest_experiences_[i];
      const bool doubted = IsOutvoted(here, right) || (!WasCompared(i) && IsOutvoted(nearby, right_nearby));
      const bool proven = here.samples_ms.size() >= (finished ? 1 : policy_.samples);
      const bool known_nearby = nearby.samples_ms.size() >= policy_.samples;
      return std::tuple(doubted, !proven, !proven && !known_nearby,
                        proven         ? *here.TimeMs()
                        : known_nearby ? *nearby.TimeMs()
                                       : prior_->TimeMs(i));
    };
    std::vector<std::pair<decltype(place(0)), size_t>> places;
    for (size_t i = 0; i < candidates_.size(); ++i) {
      if (!IsOut(i)) places.emplace_back(place(i), i);
    }
    std::ranges::sort(places);
    order_.clear();
    for (const auto& [key, candidate] : places) order_.push_back(candidate);
    return right;
  };
  std::optional<std::string> right = arrange(false);
  trials_.clear();
  if (!order_.empty()) ListTrials(order_.front());
  if (was_settled_ || (policy_.time_rivals && trials_.empty())) right = arrange(true);
  if (policy_.time_rivals && trials_.empty() && !was_settled_ && !others_are_trying_ && !ByTime(experiences_).empty()) {
    was_settled_ = true;
    store_->Add(task_, Event::Kind::kSettled, list_digest_, "").IgnoreError();
  }

  standings_.clear();
  for (size_t i = 0; i < candidates_.size(); ++i) {
    const Experience& here = experiences_[i];
    const Basis basis = here.failure                       ? Basis::kFailed
                        : IsOut(i)                         ? Basis::kCrashed
                        : IsOutvoted(here, right)          ? Basis::kOutvoted
                        : here.TimeMs()                    ? Basis::kTimed
                        : nearest_experiences_[i].TimeMs() ? Basis::kNearestTask
                        : candidates_[i].estimate          ? Basis::kEstimate
                                                           : Basis::kNothing;
    standings_.push_back({basis, here.TimeMs().value_or(basis == Basis::kNothing ? 0 : prior_->TimeMs(i)),
                          here.samples_ms.size(), here.failure ? here.failure->value : ""});
  }
}

// A Store that cannot write says so itself, and still serves this process.
void Selector::Record(Event::Kind kind, size_t candidate, const std::string& value) {
  store_->Add(task_, kind, labels_[candidate], value).IgnoreError();
}

void Selector::Starting(size_t candidate) {
  store_->Add(KernelOf(task_), Event::Kind::kStarted, labels_[candidate], Digest(LineOf(task_, {}))).IgnoreError();
}

void Selector::Ended(size_t candidate) {
  store_->Add(KernelOf(task_), Event::Kind::kEnded, labels_[candidate], Digest(LineOf(task_, {}))).IgnoreError();
}

void Selector::Timed(size_t candidate, double time_ms) {
  // A timer may be too coarse for a kernel, and the sample must count all the same.
  Record(Event::Kind::kTimed, candidate, FormatReal(time_ms > 1e-6 && std::isfinite(time_ms) ? time_ms : 1e-6));
  ReadTask();
  Decide();
}

void Selector::TimedBeside(size_t rival, double rival_ms, size_t anchor, double anchor_ms) {
  anchor_ms = std::max(anchor_ms, 1e-6);
  const double scaled_ms = experiences_[anchor].TimeMs().value_or(anchor_ms);
  if (rival != anchor && experiences_[anchor].samples_ms.size() < policy_.samples) {
    Record(Event::Kind::kTimed, anchor, FormatReal(scaled_ms));
  }
  Timed(rival, rival_ms * scaled_ms / anchor_ms);
}

void Selector::Failed(size_t candidate, const std::string& cause) {
  Record(Event::Kind::kFailed, candidate, cause);
  ReadTask();
  Decide();
}

std::vector<size_t> Selector::Witnesses() const {
  std::vector<size_t> witnesses;
  std::set<std::string> seen;
  for (const size_t i : order_) {
    if ((witnesses.empty() || WasCompared(i)) && seen.insert(experiences_[i].same_as).second) witnesses.push_back(i);
  }
  return witnesses;
}

void Selector::Agreed(size_t candidate, size_t witness) {
  const std::string results = WasCompared(witness) ? experiences_[witness].same_as : labels_[witness];
  if (!WasCompared(witness) && witness != candidate) Record(Event::Kind::kSameAs, witness, results);
  Record(Event::Kind::kSameAs, candidate, results);
  ReadTask();
  Decide();
}

void Selector::Reestimate(const std::vector<std::optional<Estimate>>& estimates) {
  for (size_t i = 0; i < candidates_.size(); ++i) candidates_[i].estimate = estimates[i];
  FormPrior();
  Decide();
}

void Selector::Note(size_t candidate, const std::string& note) {
  if (std::exchange(experiences_[candidate].note, note) != note) Record(Event::Kind::kNoted, candidate, note);
}

void Selector::Refresh() {
  store_->Refresh();
  ReadKernel();
  ReadTask();
  Decide();
}

}  // namespace firstpick::select
