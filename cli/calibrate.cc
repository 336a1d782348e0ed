#include "workflows/learning/calibrate.h"

#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "output/calibration.h"

namespace firstpick::cli {
namespace {

struct CalibrateFlags {
  SharedFlags shared;
  std::vector<std::string> files;
  bool reset = false;
};

absl::StatusOr<Exit> RunCalibration(const CalibrateFlags& flags) {
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  if (flags.reset) {
    if (!flags.files.empty()) return BadInput("--reset takes no files");
    FP_ASSIGN_OR_RETURN(const std::vector<std::string> removed, workflows::ResetCalibrations(choices.options));
    Print(flags.shared.json ? output::RemovedAsJson(removed) : output::RemovedAsText(removed));
    return Exit::kFine;
  }
  FP_ASSIGN_OR_RETURN(const workflows::Calibration result, Calibrate(flags.files, choices, PrintNote, ProgressBars()));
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
          "It finds MIOpen's system and user find-dbs, and what `exec` has measured. The result is scored on layers\n"
          "that it did not see, and kept only if it beats the built-in model; otherwise the status is 1.\n"
          "Example:\n"
          "  firstpick calibrate --device rx7900xtx",
      .flags = {{"FINDDB", "", "Find-dbs to learn from, the oldest first. Default: this machine's.", &flags->files},
                {"--reset", "", "Remove the calibration of --device, or else all.", &flags->reset}},
      .run = [flags] { return RunCalibration(*flags); }};
  flags->shared.AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
