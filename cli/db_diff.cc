#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/io/output_file.h"
#include "output/db_diff.h"

namespace firstpick::cli {
namespace {

constexpr size_t kShownAsText = 10;
constexpr size_t kShownOnPage = 500;

struct DiffFlags {
  SharedFlags shared;
  std::string before;
  std::string after;
  std::string html;
  std::string markdown;
  std::string max;
  std::string tolerance = "2";
  std::string max_slowdown = "2";
  std::string allow_lost = "0";
  std::string workload;
  bool exit_zero = false;
};

template <typename Number>
absl::StatusOr<Number> ParseAtLeast(std::string_view flag, std::string_view text, Number least) {
  if (const std::optional<Number> value = ParseNumber<Number>(text); value >= least) return *value;
  return BadInput("%s: %s is not a number of %g or more", flag, Quoted(text), least);
}

absl::StatusOr<GateOptions> GateOptionsOf(const DiffFlags& flags) {
  GateOptions options;
  std::string_view tolerance = flags.tolerance;
  ConsumeSuffix(tolerance, "%");
  FP_ASSIGN_OR_RETURN(const double percent, ParseAtLeast("--tolerance", tolerance, 0.0));
  options.tolerance = percent / 100;
  FP_ASSIGN_OR_RETURN(options.max_slowdown, ParseAtLeast("--max-slowdown", flags.max_slowdown, 1.0));
  FP_ASSIGN_OR_RETURN(options.allowed_losses, ParseAtLeast<int64_t>("--allow-lost", flags.allow_lost, 0));
  if (!flags.workload.empty()) {
    FP_ASSIGN_OR_RETURN(options.workload, ReadCalls(flags.workload, PrintNote, flags.shared.dynamic_sizes));
  }
  return options;
}

absl::StatusOr<Exit> Diff(const DiffFlags& flags) {
  std::optional<size_t> most;
  if (!flags.max.empty()) {
    FP_ASSIGN_OR_RETURN(most, ParsePositive("--max", flags.max));
  }
  const OutputFile page{flags.html, FileKind::kPage, {flags.before, flags.after, flags.workload}};
  const OutputFile summary{flags.markdown, FileKind::kSummary, page.inputs};
  if (!page.path.empty() && !summary.path.empty() && IsSameFile(page.path, summary.path)) {
    return BadInput("--html and --markdown name the same file");
  }
  if (!page.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(page));
  if (!summary.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(summary));
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(const GateOptions thresholds, GateOptionsOf(flags));
  FP_ASSIGN_OR_RETURN(const DbDiff diff, DiffDatabases(flags.before, flags.after, choices, PrintNote));
  const Gate gate = JudgeChange(diff, thresholds);
  if (thresholds.workload && !diff.of_perf_dbs && !gate.overall_ratio)
    PrintNote("no problem of the workload has a time in both files");
  if (!page.path.empty())
    FP_RETURN_IF_ERROR(WriteOutput(page, output::DiffAsPage(diff, gate, most.value_or(kShownOnPage))));
  if (!summary.path.empty()) {
    FP_RETURN_IF_ERROR(WriteOutput(summary, output::DiffAsMarkdown(diff, gate, most.value_or(kShownAsText))));
  }
  Print(flags.shared.json ? output::DiffAsJson(diff, gate, most.value_or(SIZE_MAX))
                          : output::DiffAsText(diff, gate, most.value_or(kShownAsText)));
  return gate.verdict == Verdict::kWorse && !flags.exit_zero ? Exit::kFindings : Exit::kFine;
}

}  // namespace

Command DbDiffCommand() {
  const auto flags = std::make_shared<DiffFlags>();
  Command command{
      .name = "diff",
      .summary = "Compare two find-dbs or perf-dbs, and say whether the new one is better, the same or worse.",
      .details =
          "A ratio is the new winner's time over the old winner's. An added record is held against what would have\n"
          "run without it. The status is 1 if the verdict is worse: something that could be used is lost, something\n"
          "that cannot is new, or times have grown beyond the noise that the two files show.\n\n"
          "Example: firstpick db diff old/gfx942130.HIP.fdb.txt new/gfx942130.HIP.fdb.txt --markdown summary.md",
      .flags =
          {{"OLD", "", "A find-db or a perf-db, plain or packed.", &flags->before, true},
           {"NEW", "", "Another, of the same device.", &flags->after, true},
           {"--html", "FILE", "Also write a self-contained page.", &flags->html},
           {"--markdown", "FILE", "Also write a summary for a pull request.", &flags->markdown},
           {"--max", "N", "List at most N problems. Default: 10; 500 on the page; all with --json.", &flags->max},
           {"--tolerance", "PERCENT", "How far the overall time may move beyond the noise. Default: 2.",
            &flags->tolerance},
           {"--max-slowdown", "RATIO", "How much slower any one problem may get. Default: 2.", &flags->max_slowdown},
           {"--allow-lost", "N", "How many records, winners and times may be lost. Default: 0.", &flags->allow_lost},
           {"--workload", "LOG", "Judge only the problems of a log, each by its share of the time.", &flags->workload},
           {"--exit-zero", "", "End with status 0 whatever the verdict.", &flags->exit_zero}},
      .run = [flags] { return Diff(*flags); }};
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
