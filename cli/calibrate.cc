#include "workflows/learning/calibrate.h"

#include <sys/resource.h>
#include <unistd.h>

#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "output/calibration.h"
#include "workflows/learning/measure.h"
#include "workflows/tune.h"

namespace firstpick::cli {
namespace {

struct CalibrateFlags {
  SharedFlags shared;
  BackendFlags backend;
  std::vector<std::string> files;
  std::string measure;
  bool reset = false;
  bool in_background = false;
};

absl::Status Measure(const CalibrateFlags& flags, workflows::Choices& choices) {
  const double seconds = ParseNumber<double>(flags.measure).value_or(0);
  if (!(seconds > 0 && seconds < 1e7))
    return BadInput("--measure: %s is not a number of seconds", Quoted(flags.measure));
  FP_ASSIGN_OR_RETURN(Runner runner, flags.backend.OpenRunner(choices));
  FP_RETURN_IF_ERROR(workflows::CheckTimesItsOwnDevice(runner));
  FP_ASSIGN_OR_RETURN(const TuneTally tally, workflows::MeasureToLearn(runner, std::chrono::duration<double>(seconds),
                                                                       choices, PrintWarning, ProgressBars()));
  PrintNote(absl::StrFormat("timed %s on %s", Counted(tally.measured, "solver", "solvers"),
                            Counted(tally.tuned, "problem", "problems")));
  return absl::OkStatus();
}

absl::StatusOr<Exit> CalibrateInBackground(const workflows::Choices& choices) {
  if (workflows::HasMoreToLearn(choices.options)) {
    PrintNote("learning from this machine's measurements in the background, for some seconds");
  }
  if (daemon(1, 0) != 0) return SystemError("calibrate", "go to the background");
  setpriority(PRIO_PROCESS, 0, PRIO_MAX);
  FP_RETURN_IF_ERROR(workflows::CalibrateIfOutdated(choices, PrintNote, ProgressBars()).status());
  return Exit::kFine;
}

absl::StatusOr<Exit> RunCalibration(const CalibrateFlags& flags) {
  FP_ASSIGN_OR_RETURN(workflows::Choices choices, flags.shared.ToChoices());
  if (int{flags.reset} + int{flags.in_background} + int{!flags.measure.empty()} + int{!flags.files.empty()} > 1) {
    return BadInput("give only one of FINDDB, --measure, --in-background and --reset");
  }
  if (flags.reset) {
    FP_ASSIGN_OR_RETURN(const std::vector<std::string> removed, workflows::ResetCalibrations(choices.options));
    Print(flags.shared.json ? output::RemovedAsJson(removed) : output::RemovedAsText(removed));
    return Exit::kFine;
  }
  if (flags.in_background) return CalibrateInBackground(choices);
  if (!flags.measure.empty()) FP_RETURN_IF_ERROR(Measure(flags, choices));
  FP_ASSIGN_OR_RETURN(const auto result, Calibrate(flags.files, choices, PrintNote, ProgressBars()));
  Print(flags.shared.json ? output::AsJson(result) : output::AsText(result));
  return result.kept_in.empty() ? Exit::kFindings : Exit::kFine;
}

}  // namespace

Command CalibrateCommand() {
  const auto flags = std::make_shared<CalibrateFlags>();
  Command command{
      .name = "calibrate",
      .summary = "Learn this GPU from the databases on this machine, for every later command.",
      .details =
          "It finds MIOpen's system and user find-dbs, and what `exec` and `tune` have measured. The result is scored "
          "on\n"
          "layers that it did not see, and kept only if it beats the built-in model; otherwise the status is 1.\n\n"
          "Examples:\n"
          "  firstpick calibrate --device rx7900xtx\n"
          "  firstpick calibrate --measure 60 --backend hip",
      .flags = {{"FINDDB", "", "Find-dbs to learn from, the oldest first. Default: this machine's.", &flags->files},
                {"--measure", "SECONDS", "First spend this long timing what teaches the most.", &flags->measure},
                {"--in-background", "", "Return at once, and go on if there is something new to learn.",
                 &flags->in_background},
                {"--reset", "", "Remove the calibrations: only those of --device and --catalog, if given.",
                 &flags->reset}},
      .run = [flags] { return RunCalibration(*flags); }};
  flags->backend.AddAll(command, "hip");
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
