// What the plans of one device share: the Store, the solvers under suspicion, and the pause between trials.
#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>

#include "engine/select/store.h"

namespace firstpick::dispatch {

// Safe to call from many threads.
class Memory {
 public:
  struct Options {
    select::Store::Options store;
    std::string build;          // of the library: times from another are only hints
    std::string circumstances;  // a digest of all else that a choice depends on
  };

  explicit Memory(Options options) : options_(std::move(options)), store_(options_.store) {}

  select::Store& store() { return store_; }
  const Options& options() const { return options_; }

  // A solver is suspect if this process knows it to have failed on some problem, and has seen it work on none.
  bool IsSuspect(const std::string& solver) const;
  void NoteFailure(const std::string& solver);
  void NoteSuccess(const std::string& solver);

  // After a trial the program gets several times as long for its own work, of which a refused call does `call_ms`.
  bool MayTry(double now_ms, double call_ms);
  void PauseAfter(double start_ms, double end_ms);

  std::atomic<int64_t> solvers_timed = 0;

 private:
  const Options options_;
  select::Store store_;

  mutable std::mutex mutex_;
  std::set<std::string> failed_, worked_;
  double end_of_pause_ms_ = 0;
};

}  // namespace firstpick::dispatch
