// One call of the program: it holds the handle's lock, and is the live library to the call's plan.
#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "integrations/miopen/session.h"

namespace firstpick::exec {

inline const Api& Miopen() { return Session::Current().api(); }

// MIOpen's numbers for algorithms, which are the same in every pass.
constexpr int NumberOf(Algorithm algorithm) {
  return algorithm == Algorithm::kImplicitGemm ? 5 : static_cast<int>(algorithm);
}

// Between the orders of the inputs in immediate mode and in Find, either way.
void OrderAsFindDoes(Call& call, Buffers& buffers);

// Find, the run call that follows it, and that of immediate mode, as MIOpen itself answers them.
int MiopenFind(const Api& api, const Call& call, const Buffers& buffers, int most, int* count, FoundAlgorithm* found,
               bool exhaustive);
int MiopenRun(const Api& api, const Call& call, const Buffers& buffers, int algorithm, const void* alpha,
              const void* beta);
int MiopenRunById(const Api& api, const Call& call, const Buffers& buffers, uint64_t id);

class Turn final : public Library {
 public:
  Turn(Session& session, const Call& call, const Buffers& buffers);

  // Whether firstpick knows the problem. The rest needs that.
  bool known() const { return entry_ != nullptr && entry_->problem.has_value(); }
  Entry& entry() { return *entry_; }
  Plan& plan();

  // What a Find in this mode may time.
  Search SearchIn(int find_mode) const;
  bool MayWait() const;
  // The best solver of each algorithm, as MIOpen's Find gives them. An empty answer is to be passed on.
  Ranking Find(size_t workspace_bytes, int find_mode, bool may_time);

  // Runs one of the plan's solvers, and failing that the last resort.
  bool RunAny(std::optional<Algorithm> algorithm);
  // The same after a solver that the caller named has failed, unless it was given too little workspace.
  bool Replace(int64_t id);
  // Lets MIOpen search and run as it would have without firstpick, in memory that is borrowed for the call.
  bool RunLastResort(const void* alpha, const void* beta);
  // Runs a solver by its id, the first time in its predicted configuration. If that fails, MIOpen's default serves.
  int RunConfigured(int64_t id);
  // Whether the solver has a configuration that its next run in immediate mode will now take.
  bool AwaitRun(int64_t id);
  // PyTorch would take an error that HIP still remembers for its own.
  bool Check(int status) const;

  Verdict Ask(const Solver& solver, int64_t& workspace_bytes) override;
  void AskThoroughly(const Ranking& solutions) override;
  bool Compile(const Solver& solver) override;
  bool Run(const Solver& solver) override;
  std::optional<double> Time(const Solver& solver) override;

 private:
  bool QueryChecks(const Solver& solver);
  PredictedConfig* UntriedConfig(int64_t id);
  bool RunAsSolution(const PredictedConfig& config);

  Session& session_;
  const Api& api_;
  const PassApi& pass_;
  Call call_;
  Buffers buffers_;
  Shape shape_;
  HandleState* state_ = nullptr;
  std::unique_lock<std::mutex> lock_;
  Entry* entry_ = nullptr;
  std::optional<std::vector<uint64_t>> applicable_;  // as far as the library has said
};

// Whether `answer(turn)` has answered the call. If not, it is for MIOpen.
template <typename Answer>
bool TryToAnswer(const Call& call, const Buffers& buffers, const Answer& answer) {
  Session& session = Session::Current();
  try {
    Turn turn(session, call, buffers);
    return turn.known() && answer(turn);
  } catch (const std::exception& error) {
    session.PassOn(std::string("an error of firstpick's: ") + error.what());
    return false;
  }
}

}  // namespace firstpick::exec
