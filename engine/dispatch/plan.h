// Puts one problem's calls to a Selector: it makes the library's offers its candidates, runs its pick, and takes its
// trials as they fall due. The library is MIOpen under `exec`, and a table of recorded times under `eval`.
// docs/miopen-reference.md says what a program sees of it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/dispatch/memory.h"
#include "engine/dispatch/offer.h"
#include "engine/select/schedule.h"

namespace firstpick::dispatch {

// The live library, for one call of the program.
class Library {
 public:
  virtual ~Library() = default;

  // What no veto forbids, the best first. A thorough survey is costly, but complete and confirmed.
  virtual Offers Survey(bool thorough) = 0;
  virtual bool Compile(const Offer& offer) = 0;
  virtual bool Run(const Offer& offer) = 0;
  // One sample. 0 says that none can be taken, and nothing that the offer failed. Outside a capture it runs on
  // the caller's buffers, twice unless its kernels are loaded.
  virtual std::optional<double> Time(const Offer& offer, bool is_loaded) = 0;
  virtual void Learn(const Offer& offer, double time_ms) = 0;
  // False while the stream is being captured.
  virtual bool MayWait() = 0;
  virtual double NowMs() = 0;
};

inline constexpr int64_t kCallsOfLongRun = select::CallsUntilTimed(100);

// What the policy and the caller allow.
struct Terms {
  bool operator==(const Terms&) const = default;

  bool wide = false;          // as in MIOpen, only a wide search tries solvers that are compiled for the one problem
  bool defers = false;        // trials fall due at run calls
  bool starts_cheap = false;  // until then, a solver runs that has little to compile
  int64_t credit = 0;         // the first call takes the trials that are due after this many
};

// Not safe for concurrent use. It gives out and runs only offers that the library has confirmed.
class Plan {
 public:
  static constexpr int64_t kAnyWorkspace = INT64_MAX;

  Plan(std::string key, std::string variant, Memory& memory);

  // Enough for the pick, and within reason for those that may take its place.
  int64_t Workspace(Library& library, const Terms& terms);
  // These two give the pick first, with that workspace, and are empty if no solver works. Find compiles the pick.
  Offers List(Library& library, const Terms& terms);
  Offers Find(Library& library, const Terms& terms, int64_t workspace_bytes, bool has_buffers);

  // Runs the best offer that fits, or with `algorithm` the best of that. False if none works.
  bool Run(Library& library, int64_t workspace_bytes, std::optional<Algorithm> algorithm = std::nullopt);

  // Whether all that it says so far comes from the note of an earlier plan, so that nothing was ranked.
  bool is_recalled() const { return !order_.empty() && !selector_; }
  // Of the best offer that has not failed.
  int64_t BestWorkspace() const { return order_.empty() ? 0 : order_.front().workspace_bytes; }
  bool HasFailed(int64_t id) const;
  // For a solver that the caller has named.
  void Fail(Library& library, int64_t id);
  // When nothing at all works the fault is not the solvers'.
  void ForgetFailures();

 private:
  static constexpr int64_t kNever = INT64_MAX;

  void Prepare(Library& library, const Terms& terms, int64_t limit);
  std::string NoteName() const;
  bool Recall();
  void Remember();

  void Load(Library& library, bool thorough);
  Offers Fitting(const select::History& history) const;
  bool FollowsRecord() const { return !listed_.empty() && listed_.front().recorded; }
  const Offer* Starter(const Offers& offers, const select::History& history) const;
  bool HasBeatenDefault(size_t candidate) const;
  void Arrange();
  std::vector<select::DueTrial> Pending() const;

  bool Try(Library& library, int64_t calls);
  bool TryAtRun(Library& library);
  void Worked(const Offer& offer);
  Offers Answer(int64_t workspace_bytes) const;

  select::Task task_;
  Memory& memory_;
  Terms terms_;
  int64_t limit_ = kAnyWorkspace;

  std::optional<Offers> surveyed_;
  bool thorough_ = false;
  Offers listed_;  // the Selector's candidates
  std::optional<select::Selector> selector_;
  std::set<std::string> failed_, unreported_, untimeable_, loaded_;  // by label

  Offers order_;
  int64_t reserve_ = 0;  // of workspace, for later picks
  int64_t spare_ = 0;
  bool on_starter_ = false;
  bool may_start_cheap_ = true;
  bool was_captured_ = false;  // into a graph, in this run or an earlier one
  int64_t calls_ = 0;
  int64_t due_ = kNever;
  int64_t last_worked_ = -1;
  std::string note_;
};

}  // namespace firstpick::dispatch
