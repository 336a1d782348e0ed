#include "engine/select/store.h"

#include <algorithm>
#include <chrono>

#include "engine/base/status.h"

namespace firstpick::select {
namespace {

// Every process leaves a file. Small ones are merged among themselves, so that large ones are seldom written again.
constexpr size_t kMostSmallFiles = 96;
constexpr int64_t kSmallFilesPerStore = 128;
// A process looks at the folder's size each time that it has written this share of the limit.
constexpr int64_t kTidyingsPerStore = 64;
constexpr int64_t kBytesAroundLine = 10;

bool IsSample(const Event& event) { return event.kind == Event::Kind::kTimed; }

// A trial that has ended leaves nothing, or a kernel with many tasks would be slow to look at.
void Insert(Events& events, Event event) {
  const auto is_its_start = [&](const Event& other) {
    return other.kind == Event::Kind::kStarted && other.candidate == event.candidate && other.value == event.value &&
           other.microsecond < event.microsecond;
  };
  if (event.kind != Event::Kind::kEnded || std::erase_if(events, is_its_start) == 0) events.insert(std::move(event));
}

Journal::Visitor AddingTo(std::map<Task, Events>& events) {
  return [&events](std::string_view line) {
    if (auto parsed = ParseLine(line)) Insert(events[std::move(parsed->first)], std::move(parsed->second));
  };
}

// The tasks that were added to last come first.
std::vector<std::string> LatestLines(const std::map<Task, Events>& events, bool whole, int64_t bytes) {
  std::multimap<int64_t, const Task*, std::greater<>> by_time;
  for (const auto& [task, its_events] : events) {
    if (!its_events.empty()) by_time.emplace(its_events.rbegin()->microsecond, &task);
  }
  std::vector<std::string> lines;
  for (const auto& [microsecond, task] : by_time) {
    const size_t before = lines.size();
    for (const Event& event : Pruned(events.at(*task), whole)) {
      bytes -= std::ssize(lines.emplace_back(LineOf(*task, event))) + kBytesAroundLine;
    }
    if (bytes < 0) {
      lines.resize(before);
      break;
    }
  }
  return lines;
}

}  // namespace

int64_t MicrosecondsSince1970() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

Store::Store(Options options) : options_(std::move(options)) {
  if (!options_.folder.empty()) journal_.emplace(options_.folder);
  Refresh();
}

void Store::Refresh() {
  const std::lock_guard lock(mutex_);
  if (journal_) journal_->ReadNew(AddingTo(events_));
}

absl::Status Store::Tidy() {
  bytes_until_tidying_ = options_.most_bytes / kTidyingsPerStore;
  std::vector<Journal::File> files = journal_->Files();
  int64_t bytes = bytes_until_tidying_;
  for (const Journal::File& file : files) bytes += file.bytes;
  const bool whole = bytes > options_.most_bytes;
  if (!whole) {
    std::erase_if(files, [&](const Journal::File& f) { return f.bytes > options_.most_bytes / kSmallFilesPerStore; });
    if (files.size() <= kMostSmallFiles) return absl::OkStatus();
  }
  EventsByTask merged;
  return journal_->Merge(files, AddingTo(merged),
                         [&] { return LatestLines(merged, whole, whole ? options_.most_bytes / 4 * 3 : INT64_MAX); });
}

absl::Status Store::Add(const Task& task, Event::Kind kind, const std::string& candidate, const std::string& value) {
  const std::lock_guard lock(mutex_);
  Events& events = events_[task];
  // After all that is known, even if another machine's clock is ahead.
  const int64_t latest = events.empty() ? 0 : std::min(events.rbegin()->microsecond, INT64_MAX / 2);
  last_microsecond_ = std::max(MicrosecondsSince1970(), std::max(last_microsecond_, latest) + 1);
  const Event event{last_microsecond_, kind, candidate, value};
  Insert(events, event);
  if (!journal_ || !write_error_.ok()) return write_error_;

  const std::string line = LineOf(task, event);
  if (bytes_until_tidying_ <= 0) Tidy().IgnoreError();  // the line may still fit
  bytes_until_tidying_ -= std::ssize(line) + kBytesAroundLine;
  write_error_ = journal_->Append({line});
  if (!write_error_.ok() && options_.warn) {
    options_.warn(absl::StrFormat("%s; what this run learns is not kept", write_error_.message()));
  }
  return write_error_;
}

History Store::HistoryOf(const Task& task) const {
  const std::lock_guard lock(mutex_);
  const auto found = events_.find(task);
  return found != events_.end() ? History(found->second) : History();
}

std::vector<Task> Store::Neighbours(const Task& task, size_t most) const {
  const std::lock_guard lock(mutex_);
  std::multimap<double, const Task*> by_distance;
  for (auto it = events_.lower_bound({task.kernel, "", "", {}}); it != events_.end(); ++it) {
    const Task& other = it->first;
    if (other.kernel != task.kernel) break;
    if (other != task && std::ranges::any_of(it->second, IsSample)) by_distance.emplace(Distance(task, other), &other);
    if (by_distance.size() > most) by_distance.erase(std::prev(by_distance.end()));
  }
  std::vector<Task> nearest;
  for (const auto& [distance, other] : by_distance) nearest.push_back(*other);
  return nearest;
}

std::vector<Task> Store::Tasks() const {
  const std::lock_guard lock(mutex_);
  std::vector<Task> tasks;
  for (const auto& [task, events] : events_) {
    if (task != KernelOf(task)) tasks.push_back(task);
  }
  return tasks;
}

}  // namespace firstpick::select
