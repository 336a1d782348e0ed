#include "workflows/run.h"

#include <algorithm>

#include "engine/base/status.h"

namespace firstpick::workflows {

absl::StatusOr<RunOutcome> RunProblem(Runner& runner, const Problem& problem, const RunRequest& request) {
  FP_ASSIGN_OR_RETURN(const Pick pick, request.solver.empty()
                                           ? runner.Prepare(problem, request.limits)
                                           : runner.PrepareSolver(problem, request.solver, request.limits));
  FP_ASSIGN_OR_RETURN(Testbed testbed, Testbed::Create(runner.backend(), problem, Scrutiny::kThorough));
  RunOutcome outcome{problem, &runner.ranker().device(), &runner.backend().info(), pick.solution};
  if (request.verify) {
    const absl::StatusOr<Verification> verification = testbed.Verify(*pick.plan, pick.solution);
    if (absl::IsDataLoss(verification.status())) {
      outcome.mismatch = verification.status();
      return outcome;
    }
    FP_ASSIGN_OR_RETURN(outcome.verification, verification);
  }
  FP_ASSIGN_OR_RETURN(const Timing first, testbed.Time(*pick.plan, pick.solution, 0, 1));
  const auto affordable = static_cast<int>(std::clamp(500 / first.median_ms, 3.0, 100.0));
  FP_ASSIGN_OR_RETURN(outcome.timing,
                      testbed.Time(*pick.plan, pick.solution, affordable / 5, request.repeats.value_or(affordable)));
  return outcome;
}

}  // namespace firstpick::workflows
