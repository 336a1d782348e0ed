// The one policy for a task: what to run now, what to time next, and when to stop. It runs nothing itself, so a
// program, a test and a table of recorded times all drive the same code:
//
//   run(*selector.Pick());
//   for (size_t rival : selector.Trials()) ...  // now or at any later call, all of them or only the first
//     selector.Timed(rival, time(rival));
//
// All that it hears goes to the Store, and all that it says follows from the Store, so the next process carries on.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/select/belief.h"
#include "engine/select/store.h"
#include "engine/select/task.h"

namespace firstpick::select {

struct Policy {
  bool time_rivals = true;
  // A rival is timed while that is expected to shorten the best time by this share. With 0, all are.
  double least_gain = 0.002;
  // A rival takes over only with this many samples, so that a noisy one is outvoted. Slower ones need fewer.
  size_t samples = 3;
  // A candidate that has failed is passed over for this long.
  int64_t failure_seconds = int64_t{24} * 60 * 60;
};

// Where a candidate stands, and why.
struct Standing {
  enum class Basis : uint8_t {
    kNothing,
    kEstimate,
    kNearestTask,
    kTimed,
    kOutvoted,  // its results differ from those of most candidates
    kFailed,
    kCrashed,  // a trial of it, for any task of the kernel, has not ended
  };

  Basis basis = Basis::kNothing;
  double time_ms = 0;  // on the basis of the nearest task, only its ratio to the others' means anything
  size_t samples = 0;
  std::string cause;  // of a failure
};

// Candidates are named by their places in the list. Not safe for concurrent use, though Selectors may share a Store.
class Selector {
 public:
  // Among equals, the candidate that is listed first wins.
  Selector(Task task, std::vector<Candidate> candidates, Store& store, Policy policy = {});

  // Nothing if every candidate has failed.
  std::optional<size_t> Pick() const { return order_.empty() ? std::nullopt : std::optional(order_.front()); }
  // The pick, and then what to fall back on.
  const std::vector<size_t>& Order() const { return order_; }
  // What to take a sample of, the most promising first. It changes with each thing heard, and the pick may be in it.
  const std::vector<size_t>& Trials() const { return trials_; }
  bool IsSettled() const { return trials_.empty(); }
  // Whether a search among these candidates has timed something and ended, in this process or an earlier one.
  bool WasSearched() const { return was_settled_; }
  // Whether the outcome of another process's trial may still change the pick.
  bool AwaitsOthers() const { return policy_.time_rivals && !was_settled_ && others_are_trying_; }

  // Around a trial that might take the process down. One that starts and never ends is not repeated.
  void Starting(size_t candidate);
  void Ended(size_t candidate);

  void Timed(size_t candidate, double time_ms);
  // For times that cannot be compared from call to call, as when the task does not fix every size. The rival's time
  // is kept on the scale of the anchor's earlier ones.
  void TimedBeside(size_t rival, double rival_ms, size_t anchor, double anchor_ms);
  void Failed(size_t candidate, const std::string& cause);

  // For callers that compare results: one candidate for each distinct result seen so far, the pick's first. A rival
  // is compared with each until it agrees. Results change only to those that most candidates give. The first that a
  // Selector hears of are taken to be those that the program has been getting.
  std::vector<size_t> Witnesses() const;
  bool WasCompared(size_t candidate) const { return !experiences_[candidate].same_as.empty(); }
  // `witness` is the candidate itself if it agrees with none.
  void Agreed(size_t candidate, size_t witness);

  void Reestimate(const std::vector<std::optional<Estimate>>& estimates);
  // Kept with the candidate's times, for whoever reads the Store.
  void Note(size_t candidate, const std::string& note);
  // Takes in what other Selectors and processes have heard.
  void Refresh();

  const Task& task() const { return task_; }
  const std::vector<Candidate>& candidates() const { return candidates_; }
  const std::vector<Standing>& standings() const { return standings_; }
  const std::optional<Task>& nearest() const { return nearest_; }

 private:
  void Record(Event::Kind kind, size_t candidate, const std::string& value);
  void ReadTask();
  void ReadKernel();
  void FormPrior();
  void Decide();
  void ListTrials(size_t leader);
  bool IsOut(size_t candidate) const;

  Task task_;
  std::vector<Candidate> candidates_;
  std::vector<std::string> labels_;
  Store* store_;
  Policy policy_;
  std::string list_digest_;

  std::vector<Experience> experiences_;
  std::string first_results_;
  bool was_settled_ = false;
  std::vector<bool> crashed_;
  bool others_are_trying_ = false;

  std::optional<Task> nearest_;
  std::vector<Experience> nearest_experiences_;
  std::optional<Belief> prior_;

  std::vector<Standing> standings_;
  std::vector<size_t> order_;
  std::vector<size_t> trials_;
};

}  // namespace firstpick::select
