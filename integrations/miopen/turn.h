// One call of the program: it holds the handle's lock, and is the live library to the call's plan.
#pragma once

#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#include "integrations/miopen/session.h"

namespace firstpick::exec {

inline const Api& Miopen() { return Session::Current().api(); }

// Between the orders of the inputs in immediate mode and in Find, either way.
void OrderAsFindDoes(Call& call, Buffers& buffers);

// Find and the run call that follows it, as MIOpen itself answers them.
int MiopenFind(const Api& api, const Call& call, const Buffers& buffers, int most, int* count, FoundAlgorithm* found,
               bool exhaustive);
int MiopenRun(const Api& api, const Call& call, const Buffers& buffers, int algorithm, const void* alpha,
              const void* beta);

// How the program asks for a solver.
enum class Way : uint8_t { kFind, kImmediate, kFind2 };

class Turn final : public dispatch::Library {
 public:
  Turn(Session& session, const Call& call, const Buffers& buffers);
  ~Turn() override;

  // Whether firstpick knows the problem. The rest needs that.
  bool known() const { return entry_ != nullptr && entry_->problem.has_value(); }
  Entry& entry() { return *entry_; }
  Plan& plan() { return *entry_->plan; }

  // True, after saying so, if the program wants MIOpen's own tuning.
  bool WantsTuning(int find_mode);
  Terms TermsFor(Way way, int find_mode) const;
  // The best solver of each algorithm, as MIOpen's Find gives them. An empty answer is to be passed on.
  Offers Find(Way way, size_t workspace_bytes, int find_mode);

  // Runs the pick, or the best of an algorithm, and failing all the last resort.
  bool RunAny(std::optional<Algorithm> algorithm = std::nullopt);
  // The same after a solver that the caller named has failed, unless it was given too little workspace.
  bool Replace(int64_t id);
  // Lets MIOpen search and run as it would have without firstpick, in memory that is borrowed for the call.
  bool RunLastResort(const void* alpha, const void* beta);
  // PyTorch would take an error that HIP still remembers for its own.
  bool Check(int status) const;

  Offers Survey(bool thorough) override;
  bool Compile(const Offer& offer) override;
  bool Run(const Offer& offer) override { return RunOn(offer, buffers_); }
  std::optional<double> Time(const Offer& offer, bool is_loaded) override;
  void Learn(const Offer& offer, double time_ms) override;
  bool MayWait() override;
  double NowMs() override;

 private:
  double TimeElsewhere(const Offer& offer);
  bool RunOn(const Offer& offer, const Buffers& buffers);
  bool RunSolution(Object handle, Object solution, const Buffers& buffers) const;

  Session& session_;
  const Api& api_;
  Call call_;
  Buffers buffers_;
  Shape shape_;
  HandleState* state_ = nullptr;
  std::unique_lock<std::mutex> lock_;
  Entry* entry_ = nullptr;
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
