#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/export.h"

namespace firstpick::cli {
namespace {

struct ExportFlags {
  SharedFlags shared;
  std::string log;
  std::string out;
  std::string build;
  bool all = false;
  bool undo = false;
};

absl::StatusOr<Exit> Export(const ExportFlags& flags) {
  if (flags.log.empty()) return BadInput("LOG is required, unless with --undo");
  workload::WorkloadRequest request{.build = workload::ParseBuild(flags.build), .export_folder = flags.out};
  FP_ASSIGN_OR_RETURN(request.choices, flags.shared.ToChoices());
  if (flags.build.empty()) {
    request.build = workload::ParseBuild(flags.shared.miopen_version);
    if (request.build && !request.build->has_tweak) request.build.reset();
  } else if (!request.build) {
    return BadInput("--build: %s is not a MIOpen build such as 3.5.1.0a1b2c3d", Quoted(flags.build));
  }
  FP_ASSIGN_OR_RETURN(workload::Log log, workload::ReadWorkloadLog(flags.log, PrintNote));
  FP_ASSIGN_OR_RETURN(const workload::Exported exported,
                      workload::Export(std::move(log), request, flags.all, PrintNote));
  Print(flags.shared.json ? output::AsJson(exported) : output::AsText(exported));
  return Exit::kFine;
}

absl::StatusOr<Exit> Undo(const ExportFlags& flags) {
  FP_ASSIGN_OR_RETURN(const int64_t removed, workload::UndoExport(flags.out));
  Print(flags.shared.json ? output::UndoAsJson(removed) : output::UndoAsText(removed, flags.out));
  return Exit::kFine;
}

}  // namespace

Command ExportCommand() {
  const auto flags = std::make_shared<ExportFlags>();
  Command command{
      .name = "export",
      .summary = "Write a workload's picks as a user find-db, so that stock MIOpen skips its search.",
      .details =
          "Only problems without a record are written, and by default only confident picks; the rest become driver\n"
          "commands to tune. A side file marks the predictions. MIOPEN_FIND_MODE=NORMAL searches all the same, and\n"
          "kernels still have to be compiled.\n\n"
          "Example:\n"
          "  firstpick export run.log --out ~/.config/miopen\n"
          "  firstpick export --undo --out ~/.config/miopen",
      .flags = {{"LOG", "", "As for `report`.", &flags->log},
                {"--out", "DIR", "The folder of user databases. Records that it has stay.", &flags->out, true},
                {"--build", "X.Y.Z.TWEAK", "MIOpen's build. Default: from the log, or an existing file's name.",
                 &flags->build},
                {"--all", "", "Export the picks that are not confident too.", &flags->all},
                {"--undo", "", "Remove the folder's predictions, and keep its measurements.", &flags->undo}},
      .run = [flags] { return flags->undo ? Undo(*flags) : Export(*flags); }};
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
