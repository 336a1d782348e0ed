#include "engine/run/tune.h"

#include <csignal>
#include <memory>

#include "cli/backend_flags.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/logged_workload.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "engine/run/shard.h"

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

struct Batch {
  std::vector<Problem> problems;
  int64_t bad_lines = 0;
  // With --shard, `problems` are the shard's, and these are as in ShardWork.
  double share = 1;
  std::string split;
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

// The solutions to time.
struct Selection {
  absl::StatusOr<Ranking> From(const Ranker& ranker, const Problem& problem) const {
    FP_ASSIGN_OR_RETURN(const Ranking ranking, ranker.Rank(problem, limits));
    return shortlist ? Shortlist(ranking) : ranking;
  }

  Limits limits;
  bool shortlist = false;
};

// Every job must come to the same split, so the costs rest on nothing that differs between nodes or between tries: no
// database, no variable, and of the device only its architecture.
absl::Status KeepShard(Shard shard, const Ranker& running, Options options, const Selection& selection,
                       const TuneOptions& tuning, Batch& batch) {
  options.device = running.device().architecture;
  if (running.catalog(Operation::kConvolution) == running.catalog(Operation::kGemm)) {
    options.catalog = running.catalog(Operation::kGemm);
  }
  options.use_databases = false;
  options.environment = std::nullopt;
  FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::Create(options));
  // Without a model of its own, the CPU backend is taken for a small GPU, and is some hundred times slower.
  const double slowdown = options.device == "cpu" && options.model_file.empty() ? 100 : 1;
  const auto cost = [&](const Problem& problem) -> absl::StatusOr<double> {
    FP_ASSIGN_OR_RETURN(Ranking ranked, selection.From(ranker, problem));
    for (Solution& solution : ranked) solution.time_ms *= slowdown;
    return ExpectedTuningMs(ranked, tuning);
  };
  FP_ASSIGN_OR_RETURN(ShardWork work, TakeShard(batch.problems, shard, cost));
  batch = {std::move(work.problems), batch.bad_lines, work.share, std::move(work.split)};
  return absl::OkStatus();
}

std::string AsJson(const TuneTally& tally, const TuneFlags& flags, const Batch& batch, const Device& device) {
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
    json.Field("bad_lines", batch.bad_lines);
    if (flags.shard.empty()) return;
    json.Field("shard", flags.shard);
    json.Field("share", batch.share);
    json.Field("split", batch.split);
  });
  return out;
}

std::string NextStep(const TuneTally& tally, const TuneFlags& flags, const Ranker& ranker) {
  if (tally.interrupted) return "Interrupted; the same command resumes.";
  if (!flags.shard.empty()) return "Next, once all shards are done: firstpick db merge FILE... --out FINDDB";
  std::string next = absl::StrFormat("Next: firstpick train %s --device %s --catalog %s", ShellWord(flags.out),
                                     ranker.device().ExactName(), ShellWord(ranker.catalog(Operation::kConvolution)));
  for (const std::string& folder : flags.shared.rules) next.append(" --rules ").append(ShellWord(folder));
  return next + " --out MODEL";
}

std::string AsText(const TuneTally& tally, const TuneFlags& flags, const Batch& batch, const Ranker& ranker) {
  std::string text;
  if (!flags.shard.empty()) {
    text = absl::StrFormat("Shard %s: %s, %.1f%% of the expected cost, of split %s.\n", flags.shard,
                           Counted(std::ssize(batch.problems), "problem", "problems"), 100 * batch.share, batch.split);
  }
  absl::StrAppendFormat(&text,
                        "Problems: %d tuned, %d already in %s, %d without a time.\n"
                        "Solvers: %d verified and timed, %d too slow to try, %d refused, %d wrong.\n%s\n",
                        tally.tuned, tally.resumed, flags.out, tally.unmeasured, tally.measured, tally.too_slow,
                        tally.refused, tally.wrong, NextStep(tally, flags, ranker));
  return text;
}

absl::StatusOr<Exit> RunTuning(const TuneFlags& flags) {
  TuneOptions tuning;
  tuning.out = flags.out;
  tuning.warn = PrintWarning;
  if (flags.thorough) tuning.scrutiny = Scrutiny::kThorough;
  FP_RETURN_IF_ERROR(ReadMilliseconds("--budget-ms", flags.budget_ms, tuning.budget_ms));
  FP_RETURN_IF_ERROR(ReadMilliseconds("--slow-ms", flags.slow_ms, tuning.slow_ms));
  const absl::StatusOr<Shard> shard = flags.shard.empty() ? Shard() : ParseShard(flags.shard);
  if (!shard.ok()) return WithContext("--shard", shard.status());
  FP_ASSIGN_OR_RETURN(Batch batch, ReadBatch(flags.batch));
  FP_ASSIGN_OR_RETURN(const Options options, flags.shared.ToOptions());
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(options));
  FP_ASSIGN_OR_RETURN(const Limits limits, flags.shared.ToLimits(runner.ranker()));
  const Selection selection{limits, flags.shortlist};
  tuning.rank = [&](const Problem& problem) { return selection.From(runner.ranker(), problem); };
  tuning.catalogue = [&](const Problem& problem) { return runner.CatalogueOf(problem); };
  if (!flags.shard.empty()) FP_RETURN_IF_ERROR(KeepShard(*shard, runner.ranker(), options, selection, tuning, batch));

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

  Print(flags.shared.json ? AsJson(*tally, flags, batch, runner.ranker().device())
                          : AsText(*tally, flags, batch, runner.ranker()));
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
      .flags =
          {{"--batch", "FILE", "Keys or MIOpenDriver commands, one a line; - is standard input.", &flags->batch, true},
           {"--out", "FINDDB", "The file to write or add to.", &flags->out, true},
           {"--budget-ms", "MS", "Time to spend on repeats of one solver. Default: 10.", &flags->budget_ms},
           {"--slow-ms", "MS", "Skip a solver expected to take longer than this and 20 times the best. Default: 50.",
            &flags->slow_ms},
           {"--shard", "I/N", "Tune only the Ith of N parts of even expected cost, from 1/N to N/N.", &flags->shard},
           {"--shortlist", "", "Time only the solvers that `rank --shortlist` gives.", &flags->shortlist},
           {"--thorough", "", "Verify as `run --verify` does, in place of the quicker check.", &flags->thorough}},
      .run = [flags] { return RunTuning(*flags); }};
  flags->backend.AddAll(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
