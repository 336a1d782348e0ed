#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/runs.h"
#include "workflows/batch.h"

namespace firstpick::cli {
namespace {

constexpr int64_t kMostRepeats = 100'000;

struct RunFlags {
  SharedFlags shared;
  BackendFlags backend;
  std::string problem;
  std::string solver;
  std::string repeats;
  bool verify = false;
};

absl::StatusOr<Exit> Run(const RunFlags& flags) {
  FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, workflows::ReadProblems(flags.problem, PrintNote));
  std::optional<int> repeats;
  if (!flags.repeats.empty()) {
    FP_ASSIGN_OR_RETURN(const int64_t count, ParsePositive("--repeats", flags.repeats));
    if (count > kMostRepeats) return BadInput("--repeats: at most %s", GroupDigits(kMostRepeats));
    repeats = static_cast<int>(count);
  }
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(choices));
  Exit exit = Exit::kFine;
  for (const Problem& problem : problems) {
    const auto outcome = workflows::RunProblem(runner, problem, {choices.limits, flags.solver, flags.verify, repeats});
    if (outcome.ok()) {
      Print(flags.shared.json ? output::AsJson(*outcome) : output::AsText(*outcome));
      if (!outcome->mismatch.ok()) exit = Exit::kFindings;
    } else {
      FP_ASSIGN_OR_RETURN(exit, ReportRunFailure(outcome.status()));
    }
  }
  return exit;
}

}  // namespace

Command RunCommand() {
  const auto flags = std::make_shared<RunFlags>();
  Command command{
      .name = "run",
      .summary = "Run the best solver of a problem on random data, and time it.",
      .details =
          "A solver that the backend refuses, or that fails the check of its first use, gives way to the next.\n\n"
          "Examples:\n"
          "  firstpick run --backend cpu --verify 'conv -n 2 -c 16 -H 28 -W 28 -k 32 -y 3 -x 3 -p 1 -q 1'\n"
          "  firstpick run --backend hip --catalog native gemm-4096x4096x4096-1-NN-FP16",
      .flags = {{"PROBLEM", "", "A find-db key, or a MIOpenDriver command in quotes.", &flags->problem, true},
                {"--solver", "NAME", "Run this solver in place of the best.", &flags->solver},
                {"--verify", "", "Check the result against a double-precision reference.", &flags->verify},
                {"--repeats", "N", "Timed runs. Default: 3 to 100, for about half a second.", &flags->repeats}},
      .run = [flags] { return Run(*flags); }};
  flags->backend.AddAll(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
