#include "engine/run/tune.h"

#include <csignal>
#include <memory>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "tools/cli/backend_flags.h"
#include "tools/cli/batch.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/json.h"
#include "tools/cli/shared_flags.h"

namespace firstpick::cli {
namespace {

struct TuneFlags {
  SharedFlags shared;
  BackendFlags backend;
  std::string batch;
  std::string out;
  std::string budget_ms;
  std::string slow_ms;
  bool thorough = false;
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

struct Batch {
  std::vector<Problem> problems;
  int64_t bad_lines = 0;
};

absl::StatusOr<Batch> ReadBatch(const std::string& path) {
  Batch batch;
  FP_RETURN_IF_ERROR(ForEachBatchLine(path, [&](int64_t line, const absl::StatusOr<std::vector<Problem>>& problems) {
    if (problems.ok()) {
      batch.problems.insert(batch.problems.end(), problems->begin(), problems->end());
    } else {
      ++batch.bad_lines;
      PrintError(absl::StrFormat("%s:%d: %s", path, line, problems.status().message()));
    }
    return absl::OkStatus();
  }));
  if (batch.problems.empty()) return BadInput("%s: no problem to tune", path);
  return batch;
}

std::string AsJson(const TuneTally& tally, const TuneFlags& flags, const Device& device) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("out", flags.out);
    json.Field("device", device.Name());
    json.Field("tuned", tally.tuned);
    json.Field("resumed", tally.resumed);
    json.Field("unmeasured", tally.unmeasured);
    json.Field("measurements", tally.measured);
    json.Field("too_slow", tally.too_slow);
    json.Field("refused", tally.refused);
    json.Field("wrong", tally.wrong);
    json.Field("interrupted", tally.interrupted);
  });
  return out;
}

std::string AsText(const TuneTally& tally, const TuneFlags& flags, const Device& device, std::string_view catalogue) {
  const std::string next = tally.interrupted
                               ? "Interrupted; the same command resumes."
                               : absl::StrFormat("Next: firstpick train %s --device %s --catalog %s --out MODEL",
                                                 flags.out, device.ExactName(), catalogue);
  return absl::StrFormat(
      "Problems: %d tuned, %d already in %s, %d without a time.\n"
      "Solvers: %d verified and timed, %d too slow to try, %d refused, %d wrong.\n%s\n",
      tally.tuned, tally.resumed, flags.out, tally.unmeasured, tally.measured, tally.too_slow, tally.refused,
      tally.wrong, next);
}

absl::StatusOr<Exit> RunTuning(const TuneFlags& flags) {
  TuneOptions tuning;
  tuning.out = flags.out;
  tuning.warn = PrintWarning;
  if (flags.thorough) tuning.scrutiny = Scrutiny::kThorough;
  FP_RETURN_IF_ERROR(ReadMilliseconds("--budget-ms", flags.budget_ms, tuning.budget_ms));
  FP_RETURN_IF_ERROR(ReadMilliseconds("--slow-ms", flags.slow_ms, tuning.slow_ms));
  FP_ASSIGN_OR_RETURN(const Batch batch, ReadBatch(flags.batch));
  FP_ASSIGN_OR_RETURN(const Options options, flags.shared.ToOptions());
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(options));
  FP_ASSIGN_OR_RETURN(const Limits limits, flags.shared.ToLimits(runner.ranker()));
  tuning.rank = [&](const Problem& problem) { return runner.ranker().Rank(problem, limits); };
  tuning.catalogue = [&](const Problem& problem) { return runner.CatalogueOf(problem); };

  std::optional<ProgressBar> bar(std::in_place, "tuning " + Counted(std::ssize(batch.problems), "problem", "problems"));
  tuning.progress = [&](int64_t done) {
    bar->Update(static_cast<double>(done) / static_cast<double>(batch.problems.size()));
    return asked_to_stop == 0;
  };
  StopOnSignals();
  const absl::StatusOr<TuneTally> tally = Tune(runner.backend(), batch.problems, tuning);
  if (tally.ok() && !tally->interrupted) bar->Update(1);
  bar.reset();
  if (!tally.ok()) return ReportRunFailure(tally.status());

  const Device& device = runner.ranker().device();
  Print(flags.shared.json ? AsJson(*tally, flags, device)
                          : AsText(*tally, flags, device, runner.ranker().catalog(Operation::kConvolution)));
  if (batch.bad_lines > 0) return Exit::kBadInput;
  return tally->interrupted || tally->wrong > 0 || tally->unmeasured > 0 ? Exit::kFindings : Exit::kFine;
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
      .flags = {{"--batch", "FILE", "Keys or MIOpenDriver commands, one a line; - is standard input.", &flags->batch,
                 true},
                {"--out", "FINDDB", "The file to write or add to.", &flags->out, true},
                {"--budget-ms", "MS", "Time to spend on repeats of one solver. Default: 10.", &flags->budget_ms},
                {"--slow-ms", "MS",
                 "Skip a solver expected to take longer than this and 20 times the best. Default: 50.",
                 &flags->slow_ms},
                {"--thorough", "", "Verify as `run --verify` does, in place of the quicker check.", &flags->thorough}},
      .run = [flags] { return RunTuning(*flags); }};
  flags->backend.AddAll(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
