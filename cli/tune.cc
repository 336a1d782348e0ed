#include <csignal>
#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/runs.h"
#include "workflows/learning/machine_databases.h"

namespace firstpick::cli {
namespace {

struct TuneFlags {
  SharedFlags shared;
  BackendFlags backend;
  std::string batch;
  std::string out;
  std::string budget_ms;
  std::string slow_ms;
  std::string shard;
  bool thorough = false;
  bool shortlist = false;
};

// A signal handler can reach nothing but a global.
volatile std::sig_atomic_t asked_to_stop = 0;

// The first signal lets the problem in hand finish; a second ends the process.
void StopOnSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { asked_to_stop = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

absl::Status ReadMilliseconds(std::string_view flag, std::string_view text, double& value) {
  if (text.empty()) return absl::OkStatus();
  value = ParseNumber<double>(text).value_or(-1);
  if (value >= 0) return absl::OkStatus();
  return BadInput("%s: %s is not a number of milliseconds", flag, Quoted(text));
}

absl::StatusOr<workflows::TuneRequest> ToTuneRequest(const TuneFlags& flags) {
  workflows::TuneRequest request{.shortlist = flags.shortlist, .should_stop = [] { return asked_to_stop != 0; }};
  request.tuning.out = flags.out;
  request.tuning.warn = PrintWarning;
  if (flags.thorough) request.tuning.scrutiny = Scrutiny::kThorough;
  FP_RETURN_IF_ERROR(ReadMilliseconds("--budget-ms", flags.budget_ms, request.tuning.budget_ms));
  FP_RETURN_IF_ERROR(ReadMilliseconds("--slow-ms", flags.slow_ms, request.tuning.slow_ms));
  if (!flags.shard.empty()) {
    const absl::StatusOr<Shard> shard = ParseShard(flags.shard);
    if (!shard.ok()) return WithContext("--shard", shard.status());
    request.shard = *shard;
  }
  FP_ASSIGN_OR_RETURN(request.choices, flags.shared.ToChoices());
  return request;
}

absl::StatusOr<Exit> RunTuning(const TuneFlags& flags) {
  FP_ASSIGN_OR_RETURN(const workflows::TuneRequest request, ToTuneRequest(flags));
  FP_ASSIGN_OR_RETURN(const workflows::Batch batch,
                      workflows::ReadBatch(flags.batch, PrintError, PrintNote, flags.shared.dynamic_sizes));
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(request.choices));
  StopOnSignals();
  const absl::StatusOr<workflows::TuneResult> result = TuneBatch(runner, batch, request, ProgressBars());
  if (!result.ok()) return ReportRunFailure(result.status());
  if (!flags.backend.no_cache) workflows::RememberTunedFile(Environment::OfThisProcess(), flags.out);
  Print(flags.shared.json ? output::AsJson(*result) : output::AsText(*result));
  if (batch.bad_lines > 0) return Exit::kBadInput;
  const TuneTally& tally = result->tally;
  if (tally.lacked_memory) return Exit::kNoMemory;
  return tally.interrupted || tally.wrong > 0 || tally.unmeasured > 0 ? Exit::kFindings : Exit::kFine;
}

}  // namespace

Command TuneCommand() {
  const auto flags = std::make_shared<TuneFlags>();
  Command command{
      .name = "tune",
      .summary = "Verify and time every solver of many problems, into a find-db.",
      .details =
          "Problems that the find-db already has are skipped, so the same command resumes after an interruption.\n\n"
          "Example:\n"
          "  firstpick tune --backend hip --batch layers.txt --out measured.txt",
      .flags = {{"--batch", "FILE", "Keys or commands, one a line, or an ONNX file; - is standard input.",
                 &flags->batch, true},
                {"--out", "FINDDB", "The file to write or add to.", &flags->out, true},
                {"--budget-ms", "MS", "Time to spend on repeats of one solver. Default: 10.", &flags->budget_ms},
                {"--slow-ms", "MS",
                 "Skip a solver expected to take longer than this and 20 times the best. Default: 50.",
                 &flags->slow_ms},
                {"--shard", "I/N", "Tune only the Ith of N parts of even expected cost, from 1/N to N/N.",
                 &flags->shard},
                {"--shortlist", "", "Time only the solvers that `rank --shortlist` gives.", &flags->shortlist},
                {"--thorough", "", "Verify as `run --verify` does, in place of the quicker check.", &flags->thorough}},
      .run = [flags] { return RunTuning(*flags); }};
  flags->backend.AddAll(command);
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
