#include <algorithm>
#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "output/answers.h"
#include "workflows/batch.h"

namespace firstpick::cli {
namespace {

// Any more output would push the model out of the processor's cache.
constexpr size_t kMostBytesHeld = size_t{32} << 10;

struct RankFlags {
  SharedFlags shared;
  std::string problem;
  std::string batch;
  bool shortlist = false;
  bool configs = false;
};

// Prints answers as they come, and gives the worst outcome.
absl::StatusOr<Exit> PrintAnswers(const workflows::Answerer& answerer, const std::vector<Problem>& given,
                                  const RankFlags& flags) {
  output::AnswerWriter writer(answerer, flags.shared.json);
  Exit exit = Exit::kFine;
  std::string out;
  absl::Status written;
  const auto flush = [&] {
    Print(out);
    out.clear();
    written.Update(FlushOutput());
  };
  const auto answer = [&](int64_t line, const absl::StatusOr<std::vector<Problem>>& problems) -> absl::Status {
    if (problems.ok()) {
      for (const Problem& problem : *problems) {
        FP_ASSIGN_OR_RETURN(const workflows::Answer ranked, answerer.Rank(problem));
        if (ranked.ranking.empty()) exit = std::max(exit, Exit::kFindings);
        writer.Append(out, problem, ranked);
        // Each line of a batch's JSON has its own warning.
        if (flags.shared.json && !flags.batch.empty()) continue;
        if (const auto warning = workflows::MemoryWarning(problem, ranked.ranking, answerer.ranker().device())) {
          flush();
          PrintWarning(*warning);
        }
      }
    } else if (exit = Exit::kBadInput; flags.shared.json) {
      out += output::BadLineAsJson(line, MessageOf(problems.status()));
    } else {
      flush();
      PrintError(absl::StrFormat("%s:%d: %s", flags.batch == "-" ? "<stdin>" : flags.batch, line,
                                 problems.status().message()));
    }
    if (out.size() > kMostBytesHeld) flush();
    return written;
  };
  // Flushing before each read serves both a program that waits for its answer and a large file.
  const absl::Status status = flags.batch.empty() ? answer(0, given)
                                                  : workflows::ForEachBatchLine(flags.batch, answer, PrintNote, flush,
                                                                                flags.shared.dynamic_sizes);
  flush();
  FP_RETURN_IF_ERROR(status);
  return exit;
}

absl::StatusOr<Exit> Rank(const RankFlags& flags) {
  if (flags.problem.empty() == flags.batch.empty()) return BadInput("give either a PROBLEM or --batch FILE");
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(const std::vector<Problem> given,
                      flags.batch.empty() ? workflows::ReadProblems(flags.problem, PrintNote) : std::vector<Problem>());
  FP_ASSIGN_OR_RETURN(const Ranker ranker, OpenRankerForBatch(choices, flags.batch, PrintNote));
  std::optional<ConfigPicker> picker;
  if (flags.configs) {
    FP_ASSIGN_OR_RETURN(picker, workflows::OpenConfigPicker(ranker, choices.options, PrintNote));
  }
  return PrintAnswers({ranker, choices.limits, flags.shortlist, picker}, given, flags);
}

}  // namespace

Command RankCommand() {
  const auto flags = std::make_shared<RankFlags>();
  Command command{
      .name = "rank",
      .summary = "List the solvers that can run a problem, best first, with time and workspace.",
      .details =
          "A time comes from the user's database, else the system's, else the model, else the solver's rule.\n"
          "With --json there is one object a line for each problem; a bad line of a batch gives {\"line\", "
          "\"error\"}.\n\n"
          "Examples:\n"
          "  firstpick rank --device mi300x 'convbfp16 -n 1 -c 128 -H 1024 -W 1024 -k 128 -y 3 -x 3 -p 1 -q 1 -F 1'\n"
          "  firstpick rank --device gfx90a:104 64-56-56-1x1-256-56-56-32-0x0-1x1-1x1-0-NCHW-FP16-F --no-compile\n"
          "  firstpick rank --device gfx950 --batch commands.txt --json",
      .flags = {{"PROBLEM", "", "A find-db key, or a MIOpenDriver, hipblaslt-bench or rocblas-bench command in quotes.",
                 &flags->problem},
                {"--batch", "FILE", "Rank each line of a file, or each layer of an ONNX file; - is standard input.",
                 &flags->batch},
                {"--shortlist", "", "List only the solvers that are worth timing.", &flags->shortlist},
                {"--configs", "", "Give each tunable solver a configuration: a perf-db's, else a prediction.",
                 &flags->configs}},
      .run = [flags] { return Rank(*flags); }};
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
