// What has happened to the candidates of one task on one machine.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/select/task.h"

namespace firstpick::select {

struct Event {
  // After each kind, what `value` holds.
  enum class Kind : uint8_t {
    kTimed,    // milliseconds
    kFailed,   // the cause
    kSameAs,   // the label of the first candidate that gave the same results, which may be its own
    kNoted,    // whatever the adapter wants kept, such as the counts that a model learns from
    kSettled,  // nothing; `candidate` is a digest of the list among which the search has ended
    kStarted,  // a digest of the task whose trial is about to run; this and the next are kept under KernelOf(task)
    kEnded,    // the same
  };
  static constexpr std::array<std::string_view, 7> kKindNames = {"timed",   "failed",  "same-as", "noted",
                                                                 "settled", "started", "ended"};

  int64_t microsecond = 0;  // since 1970
  Kind kind = Kind::kTimed;
  std::string candidate;
  std::string value;

  auto operator<=>(const Event&) const = default;
};

// In the order of time. Events may arrive in any order, and more than once.
using Events = std::set<Event>;

inline Task KernelOf(const Task& task) { return {task.kernel, task.build, "*", {}}; }

std::string LineOf(const Task& task, const Event& event);
std::optional<std::pair<Task, Event>> ParseLine(std::string_view line);

struct Experience {
  static constexpr size_t kMostSamples = 5;

  std::vector<double> samples_ms;  // the latest
  std::optional<Event> failure;    // unless it has been timed since
  std::string same_as;
  std::string note;

  // The median. Of two middle samples it is the lesser, since disturbances make a run slower.
  std::optional<double> TimeMs() const;
};

struct History {
  explicit History(const Events& events = {});

  std::map<std::string, Experience> candidates;  // by label
  std::string first_results;                     // the earliest `same_as`
  std::set<std::string> settled;
  // By label and digest of the task: when a trial began that has not ended. It is running, or it has crashed.
  std::map<std::pair<std::string, std::string>, int64_t> unfinished;
};

// Without the events that later ones have made needless. `whole` says that no other file has events of the task.
Events Pruned(const Events& events, bool whole);

}  // namespace firstpick::select
