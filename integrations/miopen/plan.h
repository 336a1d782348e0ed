// The policy: which solver serves one problem, what is timed first, and what follows a failure. docs/stalls.md states
// it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/device/device.h"
#include "engine/problem/solution.h"
#include "integrations/miopen/memory.h"

namespace firstpick::exec {

// The live library, for one call of the program.
class Library {
 public:
  enum class Verdict : uint8_t { kApplies, kRefused, kUndecided };

  virtual ~Library() = default;

  // Cheap, and sets `workspace_bytes` if the solver applies.
  virtual Verdict Ask(const Solver& solver, int64_t& workspace_bytes) = 0;
  // Costly: after it, Ask decides on these solvers, unless the library cannot be asked.
  virtual void AskThoroughly(const Ranking& solutions) = 0;

  virtual bool Compile(const Solver& solver) = 0;
  // These two use the caller's buffers.
  virtual bool Run(const Solver& solver) = 0;
  virtual std::optional<double> Time(const Solver& solver) = 0;
};

// Which solvers a call may time. As in MIOpen, only a wide search compiles kernels for the one problem to try them.
enum class Search : uint8_t { kNone, kNarrow, kWide };

// Not safe for concurrent use. Every list that it gives holds only solvers that the library has confirmed, with the
// library's workspace, the pick first.
class Plan {
 public:
  static constexpr int64_t kAnyWorkspace = INT64_MAX;

  Plan(const Problem& problem, const Ranking& ranking, const Device& device, Memory& memory, Library& library);

  // Times nothing. It compiles the pick only where solvers have failed before, since the caller sizes its workspace
  // for the pick, and a substitute must fit that.
  const Ranking& List(Library& library);
  // Enough for Find to choose freely.
  int64_t WorkspaceToFind(Library& library, Search search);
  // The pick is compiled. Empty if no solver works.
  Ranking Find(Library& library, int64_t workspace_bytes, Search search);

  // Runs the best solver of the algorithm that fits, or failing that any other. False if none works.
  bool Run(Library& library, std::optional<Algorithm> algorithm, int64_t workspace_bytes);

  // For callers that name solvers themselves.
  bool Offered(int64_t id) const;
  bool HasFailed(int64_t id) const;
  void Fail(int64_t id);
  // When nothing at all works the fault is not the solvers'.
  void ForgetFailures();

  bool has_record() const { return has_record_; }

 private:
  struct Candidate {
    Solution solution;
    Library::Verdict verdict = Library::Verdict::kUndecided;
    bool failed = false;
    bool failure_kept = false;
  };

  Candidate& CandidateOf(const Solution& solution);
  Ranking Predicted(int64_t workspace_bytes) const;
  Ranking Contenders(Ranking list, Search search) const;
  Ranking Confirmed(Library& library, int64_t workspace_bytes, Search search);
  Ranking WithMeasurements(Ranking list) const;
  bool TimeAll(Library& library, Ranking contenders, Search search);
  void Choose(const Solution& solution, std::optional<Algorithm> algorithm);

  Problem problem_;
  const Device& device_;
  Memory& memory_;
  std::vector<Candidate> candidates_;
  bool has_record_ = false;
  // By an earlier plan for the problem, of any process.
  bool timed_before_ = false;
  Search searched_before_ = Search::kNone;
  bool asked_thoroughly_ = false;
  std::optional<Ranking> listed_;
  std::array<std::optional<Solution>, kAlgorithmNames.size() + 1> chosen_;  // by algorithm, then for any
};

}  // namespace firstpick::exec
