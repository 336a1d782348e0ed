#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/io/output_file.h"
#include "output/scores.h"
#include "output/tile_scores.h"

namespace firstpick::cli {
namespace {

struct EvalFlags {
  SharedFlags shared;
  workflows::EvalRequest request;
  std::string holdout;
  std::string plot;
  bool triton = false;
  bool leave_library_out = false;
};

absl::StatusOr<Exit> EvalForTriton(const EvalFlags& flags) {
  const workflows::EvalRequest& request = flags.request;
  if (!flags.holdout.empty() || !flags.plot.empty() || request.leave_device_out || request.train_on_past ||
      request.curve || request.by_shape || flags.shared.no_model ||
      (flags.leave_library_out && !flags.shared.model.empty())) {
    return BadInput("--triton takes only --json, and either --model or --leave-library-out");
  }
  FP_ASSIGN_OR_RETURN(const std::vector<TileScore> scores,
                      flags.leave_library_out ? workflows::EvaluateTilesLeftOut(request.files, ProgressBars())
                                              : workflows::EvaluateTiles(request.files, flags.shared.model));
  Print(flags.shared.json ? output::AsJson(scores) : output::AsText(scores));
  return Exit::kFine;
}

absl::StatusOr<Exit> Eval(const EvalFlags& flags) {
  if (flags.triton) return EvalForTriton(flags);
  if (flags.leave_library_out) return BadInput("--leave-library-out goes with --triton");
  workflows::EvalRequest request = flags.request;
  FP_ASSIGN_OR_RETURN(request.choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(request.holdout, ParseOptionalHoldout(flags.holdout));
  const OutputFile plot{flags.plot, FileKind::kPlot, workflows::InputsOf(request.files, request.choices.options)};
  if (!plot.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(plot));
  FP_ASSIGN_OR_RETURN(const std::vector<workflows::FileScore> scores, Evaluate(request, PrintNote, ProgressBars()));
  Print(flags.shared.json ? output::ScoresAsJson(scores) : output::ScoresAsTables(scores));
  if (!flags.plot.empty())
    FP_RETURN_IF_ERROR(WriteOutput(plot, request.curve ? output::CurvesAsPlot(scores) : output::ScoresAsPlot(scores)));
  return Exit::kFine;
}

}  // namespace

Command EvalCommand() {
  const auto flags = std::make_shared<EvalFlags>();
  Command command{
      .name = "eval",
      .summary = "Score the ranker against measured times, with databases off.",
      .details =
          "Figures (entries with a time of zero are dropped first):\n"
          "  regret      geometric mean of time(pick) / time(best), among the solvers that a record lists\n"
          "  least       the regret of a perfect ranker under the same rules, which may veto a record's best\n"
          "  top-1       records where the pick is the best; over 2x: where it is more than twice as slow\n"
          "  unlisted    records whose first pick has no entry; regret alone hides these\n"
          "  recall      entries that the rules admit\n"
          "  workspace   admitted entries whose workspace is at least the recorded one, and within 1 KiB of it\n"
          "  time error  median of |predicted / measured - 1|\n"
          "  coverage    measured times inside the 80% interval\n"
          "  confidence  the mean claimed chance that the first pick is within 5%; near best: how often it is\n"
          "  shortlist   the mean length of `rank --shortlist`; its regret: that of the best of it\n\n"
          "Without --miopen-version, a file's version comes from its name, or else from its entries.\n"
          "A model flatters itself on the layers that it was trained on.\n\n"
          "Example, with a fair score:\n"
          "  firstpick train my.ufdb.txt --holdout 1/5 --out my.fpm\n"
          "  firstpick eval my.ufdb.txt --holdout 1/5 --model my.fpm",
      .flags = {{"FINDDB", "", "Find-dbs or CSV tables of timings, plain or packed.", &flags->request.files, true},
                {"--holdout", "I/N", "Score only part I of N of the layers.", &flags->holdout},
                {"--leave-device-out", "", "Score each file as if its architecture had no model.",
                 &flags->request.leave_device_out},
                {"--train-on-past", "", "Score each file by a model trained on the files before it.",
                 &flags->request.train_on_past},
                {"--curve", "", "Leave the device out, and then learn ever more of its records. Needs --holdout.",
                 &flags->request.curve},
                {"--triton", "", "Score the first pick for Triton instead, on files of records or cache folders.",
                 &flags->triton},
                {"--leave-library-out", "", "With --triton, score each library by a model trained on others.",
                 &flags->leave_library_out},
                {"--by-shape", "", "Add a row for each kind of shape.", &flags->request.by_shape},
                {"--plot", "FILE", "Draw predicted against measured times, or the curve, as SVG.", &flags->plot}},
      .run = [flags] { return Eval(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  flags->shared.AddLayerFlags(command);
  return command;
}

}  // namespace firstpick::cli
