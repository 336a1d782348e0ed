#include <algorithm>
#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "engine/run/testbed.h"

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

struct RunOutcome {
  Solution solution;
  std::optional<Verification> verification;
  absl::Status mismatch;  // a wrong result is not timed
  Timing timing;
};

// With no count given, as many repeats as take about half a second.
absl::StatusOr<RunOutcome> RunOne(Runner& runner, const Problem& problem, const Limits& limits, const RunFlags& flags,
                                  std::optional<int> repeats) {
  FP_ASSIGN_OR_RETURN(const Pick pick, flags.solver.empty() ? runner.Prepare(problem, limits)
                                                            : runner.PrepareSolver(problem, flags.solver, limits));
  FP_ASSIGN_OR_RETURN(Testbed testbed, Testbed::Create(runner.backend(), problem, Scrutiny::kThorough));
  RunOutcome outcome;
  outcome.solution = pick.solution;
  if (flags.verify) {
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
                      testbed.Time(*pick.plan, pick.solution, affordable / 5, repeats.value_or(affordable)));
  return outcome;
}

double Teraflops(const Problem& problem, const Timing& timing) { return Flops(problem) / timing.median_ms / 1e9; }

std::string AsJson(Runner& runner, const Problem& problem, const RunOutcome& outcome) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("problem", FormatKey(problem));
    json.Field("device", runner.ranker().device().Name());
    json.Field("backend", runner.backend().info().name);
    json.Field("product", runner.backend().info().product);
    json.Field("solver", outcome.solution.solver->name);
    json.Field("workspace_bytes", outcome.solution.workspace_bytes);
    json.Field("expected_ms", outcome.solution.time_ms);
    json.Field("source", NameOf(outcome.solution.source));
    json.Field("verified", outcome.verification.has_value());
    if (outcome.verification) json.Field("compared", outcome.verification->compared);
    if (!outcome.mismatch.ok()) return json.Field("error", MessageOf(outcome.mismatch));
    json.Field("time_ms", outcome.timing.median_ms);
    json.Field("time_min_ms", outcome.timing.min_ms);
    json.Field("time_max_ms", outcome.timing.max_ms);
    json.Field("repeats", outcome.timing.repeats);
    json.Field("tflops", Teraflops(problem, outcome.timing));
  });
  return out;
}

std::string AsText(Runner& runner, const Problem& problem, const RunOutcome& outcome) {
  const BackendInfo& info = runner.backend().info();
  const auto& [solution, verification, mismatch, timing] = outcome;
  std::string out = absl::StrFormat("%s on %s (%s, %s)\n  solver    %s, with %s of workspace; expected %s (%s)\n",
                                    FormatKey(problem), info.name, info.product, runner.ranker().device().Name(),
                                    solution.solver->name, FormatBytes(solution.workspace_bytes),
                                    FormatMilliseconds(solution.time_ms), NameOf(solution.source));
  if (!mismatch.ok()) return out + absl::StrFormat("  WRONG     %s\n", mismatch.message());
  if (verification) {
    absl::StrAppendFormat(&out, "  verified  all %s elements written, %s compared with the reference, guards intact\n",
                          GroupDigits(verification->elements), GroupDigits(verification->compared));
  }
  absl::StrAppendFormat(&out, "  time      min %s, median %s, max %s over %s\n  rate      %.3g TFLOP/s\n",
                        FormatMilliseconds(timing.min_ms), FormatMilliseconds(timing.median_ms),
                        FormatMilliseconds(timing.max_ms), Counted(timing.repeats, "repeat", "repeats"),
                        Teraflops(problem, timing));
  return out;
}

absl::StatusOr<Exit> Run(const RunFlags& flags) {
  FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, ParseProblems(flags.problem));
  std::optional<int> repeats;
  if (!flags.repeats.empty()) {
    FP_ASSIGN_OR_RETURN(const int64_t count, ParsePositive("--repeats", flags.repeats));
    if (count > kMostRepeats) return BadInput("--repeats: at most %s", GroupDigits(kMostRepeats));
    repeats = static_cast<int>(count);
  }
  FP_ASSIGN_OR_RETURN(const Options options, flags.shared.ToOptions());
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(options));
  FP_ASSIGN_OR_RETURN(const Limits limits, flags.shared.ToLimits(runner.ranker()));
  Exit exit = Exit::kFine;
  for (const Problem& problem : problems) {
    const absl::StatusOr<RunOutcome> outcome = RunOne(runner, problem, limits, flags, repeats);
    if (outcome.ok()) {
      Print(flags.shared.json ? AsJson(runner, problem, *outcome) : AsText(runner, problem, *outcome));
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
