// What one device has timed, and what has failed on it. It only appends, and any number of processes may share its
// folder. docs/selector.md has the format.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "engine/select/history.h"
#include "engine/select/journal.h"

namespace firstpick::select {

// Safe to call from many threads.
class Store {
 public:
  struct Options {
    std::string folder;                                 // if empty, nothing outlives the process
    int64_t most_bytes = int64_t{32} << 20;             // past this, the tasks that were added to longest ago go
    std::function<void(const std::string&)> warn = {};  // called once, if the folder cannot be written
  };

  // Reads the folder, which need not exist.
  explicit Store(Options options);

  // Takes in what other processes have added.
  void Refresh();

  // This process knows the event in any case. An error says that later ones will not.
  absl::Status Add(const Task& task, Event::Kind kind, const std::string& candidate, const std::string& value);

  History HistoryOf(const Task& task) const;
  // The other tasks of the kernel that have times, the nearest first.
  std::vector<Task> Neighbours(const Task& task, size_t most) const;
  std::vector<Task> Tasks() const;

 private:
  using EventsByTask = std::map<Task, Events>;

  absl::Status Tidy();

  const Options options_;
  mutable std::mutex mutex_;
  std::optional<Journal> journal_;
  absl::Status write_error_;
  EventsByTask events_;
  int64_t last_microsecond_ = 0;
  int64_t bytes_until_tidying_ = 0;
};

int64_t MicrosecondsSince1970();

}  // namespace firstpick::select
