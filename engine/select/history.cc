#include "engine/select/history.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <tuple>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/base/text.h"

namespace firstpick::select {
namespace {

std::string Escaped(const std::string& field) { return absl::Utf8SafeCEscape(field); }

std::string TakeField(std::string_view& line) {
  std::string field(TakeUntil(line, '\t'));
  absl::CUnescape(field, &field);
  return field;
}

}  // namespace

std::string LineOf(const Task& task, const Event& event) {
  return absl::StrFormat("%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s", event.microsecond,
                         Event::kKindNames[static_cast<size_t>(event.kind)], Escaped(task.kernel), Escaped(task.build),
                         Escaped(task.variant), absl::StrJoin(task.sizes, ","), Escaped(event.candidate),
                         Escaped(event.value));
}

std::optional<std::pair<Task, Event>> ParseLine(std::string_view line) {
  const std::optional<int64_t> microsecond = ParseNumber<int64_t>(TakeUntil(line, '\t'));
  const std::optional<Event::Kind> kind = ParseEnum<Event::Kind>(Event::kKindNames, TakeUntil(line, '\t'));
  if (!microsecond || *microsecond < 0 || !kind) return std::nullopt;
  Task task{TakeField(line), TakeField(line), TakeField(line), {}};
  for (std::string_view sizes = TakeUntil(line, '\t'); !sizes.empty();) {
    const std::optional<int64_t> size = ParseNumber<int64_t>(TakeUntil(sizes, ','));
    if (!size) return std::nullopt;
    task.sizes.push_back(*size);
  }
  return std::pair(std::move(task), Event{*microsecond, *kind, TakeField(line), TakeField(line)});
}

std::optional<double> Experience::TimeMs() const {
  if (samples_ms.empty()) return std::nullopt;
  std::vector<double> sorted = samples_ms;
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

History::History(const Events& events) {
  for (const Event& event : events) {
    switch (event.kind) {
      case Event::Kind::kTimed:
        if (const double ms = ParseNumber<double>(event.value).value_or(0); ms > 0 && std::isfinite(ms)) {
          Experience& experience = candidates[event.candidate];
          experience.failure.reset();
          std::vector<double>& samples = experience.samples_ms;
          if (samples.size() == Experience::kMostSamples) samples.erase(samples.begin());
          samples.push_back(ms);
        }
        break;
      case Event::Kind::kFailed:
        candidates[event.candidate].failure = event;
        break;
      case Event::Kind::kSameAs:
        candidates[event.candidate].same_as = event.value;
        if (first_results.empty()) first_results = event.value;
        break;
      case Event::Kind::kNoted:
        candidates[event.candidate].note = event.value;
        break;
      case Event::Kind::kSettled:
        settled.insert(event.candidate);
        break;
      case Event::Kind::kStarted:
        unfinished[{event.candidate, event.value}] = event.microsecond;
        break;
      case Event::Kind::kEnded:
        unfinished.erase({event.candidate, event.value});
        break;
    }
  }
}

Events Pruned(const Events& events, bool whole) {
  Events kept;
  std::map<std::tuple<Event::Kind, std::string, std::string>, size_t> later;
  for (const Event& event : std::views::reverse(events)) {
    const bool of_trial = event.kind == Event::Kind::kStarted || event.kind == Event::Kind::kEnded;
    size_t& count = of_trial ? later[{Event::Kind::kStarted, event.candidate, event.value}]
                             : later[{event.kind, event.candidate, ""}];
    const size_t most = event.kind == Event::Kind::kTimed ? Experience::kMostSamples : 1;
    if (count++ < most && !(whole && event.kind == Event::Kind::kEnded)) kept.insert(event);
  }
  return kept;
}

}  // namespace firstpick::select
