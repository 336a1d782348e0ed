#include <algorithm>
#include <memory>

#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/miopen/db_files.h"
#include "firstpick/format/ranking_output.h"

namespace firstpick::cli {
namespace {

// Any more output, or a larger cache of rankings, would push the model out of the processor's cache.
constexpr size_t kMostBytesHeld = size_t{32} << 10;
constexpr size_t kRankingsCached = 1024;

struct RankFlags {
  SharedFlags shared;
  std::string problem;
  std::string batch;
  bool shortlist = false;
};

// Prints answers as they come, and keeps the worst outcome.
class RankPrinter {
 public:
  RankPrinter(const Ranker& ranker, Limits limits, const RankFlags& flags)
      : ranker_(ranker),
        limits_(std::move(limits)),
        most_listed_(std::exchange(limits_.max_solutions, SIZE_MAX)),
        json_(flags.shared.json),
        shortlist_(flags.shortlist),
        device_(ranker.device().Name()),
        settings_{DescribeSetting(ranker, Operation::kConvolution), DescribeSetting(ranker, Operation::kGemm)} {}

  absl::Status Answer(std::span<const Problem> problems) {
    for (const Problem& problem : problems) {
      FP_ASSIGN_OR_RETURN(Ranking ranking, ranker_.Rank(problem, limits_));
      const double confidence = PickConfidence(ranking);
      if (shortlist_) ranking = Shortlist(ranking);
      if (ranking.size() > most_listed_) ranking.resize(most_listed_);
      if (ranking.empty()) exit_ = std::max(exit_, Exit::kFindings);
      if (json_) {
        JsonWriter json(out_);
        json.Object([&] {
          WriteRankingFields(json, problem, device_, ranking, confidence);
          if (ranking.empty()) json.Field("reason", WhyEmpty(problem));
        });
      } else {
        AppendText(problem, ranking, confidence);
      }
    }
    if (out_.size() > kMostBytesHeld) Flush();
    return absl::OkStatus();
  }

  void Refuse(std::string_view file, int64_t line, const absl::Status& cause) {
    exit_ = Exit::kBadInput;
    if (json_) {
      JsonWriter json(out_);
      json.Object([&] {
        json.Field("line", line);
        json.Field("error", MessageOf(cause));
      });
    } else {
      Flush();
      PrintError(absl::StrFormat("%s:%d: %s", file == "-" ? "<stdin>" : file, line, MessageOf(cause)));
    }
  }

  void Flush() {
    Print(out_);
    out_.clear();
    written_.Update(FlushOutput());
  }

  const absl::Status& written() const { return written_; }
  Exit exit() const { return exit_; }

 private:
  void AppendText(const Problem& problem, const Ranking& ranking, double confidence) {
    if (std::exchange(printed_any_, true)) out_ += '\n';
    AppendKey(out_, problem);
    out_.append(" on ").append(settings_[static_cast<size_t>(OperationOf(problem))]) += '\n';
    if (ranking.empty()) {
      absl::StrAppendFormat(&out_, "No solution: %s. `firstpick explain` has the details.\n", WhyEmpty(problem));
    } else {
      AppendRankingTable(out_, ranking);
      out_.append(DescribeConfidence(confidence)) += '\n';
    }
  }

  std::string WhyEmpty(const Problem& problem) const {
    const Operation operation = OperationOf(problem);
    if (std::ranges::count(ranker_.engine(operation).solvers(), operation, &Solver::operation) == 0) {
      return absl::StrFormat("the %s catalogue has no solver for a %s", ranker_.catalog(operation),
                             operation == Operation::kGemm ? "GEMM" : "convolution");
    }
    return ranker_.engine(operation).Rank(problem)->empty() ? "the rules reject every solver"
                                                            : "the limits remove every solver that applies";
  }

  const Ranker& ranker_;
  Limits limits_;  // but for the length of the list
  size_t most_listed_;
  bool json_;
  bool shortlist_;
  std::string device_;
  std::array<std::string, 2> settings_;  // by Operation
  std::string out_;
  absl::Status written_;
  bool printed_any_ = false;
  Exit exit_ = Exit::kFine;
};

absl::Status RankBatch(const std::string& path, RankPrinter& printer) {
  const auto answer = [&](int64_t line, const absl::StatusOr<std::vector<Problem>>& problems) {
    if (!printer.written().ok()) return printer.written();
    if (problems.ok()) return printer.Answer(*problems);
    printer.Refuse(path, line, problems.status());
    return absl::OkStatus();
  };
  // Flushing before each read serves both a program that waits for its answer and a large file.
  return ForEachBatchLine(path, answer, [&] { printer.Flush(); });
}

absl::StatusOr<Exit> Rank(const RankFlags& flags) {
  if (flags.problem.empty() == flags.batch.empty()) return BadInput("give either a PROBLEM or --batch FILE");
  FP_ASSIGN_OR_RETURN(Options options, flags.shared.ToOptions());
  options.cache_entries = kRankingsCached;
  std::vector<Problem> problems;
  if (flags.batch.empty()) {
    FP_ASSIGN_OR_RETURN(problems, ParseProblems(flags.problem));
  } else if (options.device.empty()) {
    FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
    if (const std::optional<Device> named = DescribeDbFile(flags.batch, devices).device)
      options.device = named->ExactName();
  }
  FP_ASSIGN_OR_RETURN(const Ranker ranker, OpenRanker(options));
  FP_ASSIGN_OR_RETURN(Limits limits, flags.shared.ToLimits(ranker));

  RankPrinter printer(ranker, std::move(limits), flags);
  const absl::Status status = flags.batch.empty() ? printer.Answer(problems) : RankBatch(flags.batch, printer);
  printer.Flush();
  FP_RETURN_IF_ERROR(status);
  return printer.exit();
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
      .flags = {{"PROBLEM", "", "A find-db key, or a MIOpenDriver command in quotes.", &flags->problem},
                {"--batch", "FILE", "Rank each line of a file; - is standard input.", &flags->batch},
                {"--shortlist", "", "List only the solvers that are worth timing.", &flags->shortlist}},
      .run = [flags] { return Rank(*flags); }};
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
