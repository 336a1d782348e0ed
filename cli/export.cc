#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "output/export.h"
#include "workflows/workload/other_sizes.h"

namespace firstpick::cli {
namespace {

struct ExportFlags {
  SharedFlags shared;
  std::string log;
  std::string out;
  std::string build;
  std::vector<std::string> sizes;
  std::vector<std::string> batches;
  bool all = false;
  bool no_configs = false;
  bool undo = false;
};

absl::Status AddOtherSizes(const ExportFlags& flags, workload::Log& log) {
  std::vector<Extent> sizes;
  for (const std::string& text : flags.sizes) {
    std::string_view width = text;
    const int64_t height = ParseNumber<int64_t>(TakeUntil(width, 'x')).value_or(0);
    sizes.push_back({1, height, ParseNumber<int64_t>(width).value_or(0)});
    if (height < 1 || sizes.back().w < 1)
      return BadInput("--size: %s is not HEIGHTxWIDTH, as in 1024x768", Quoted(text));
  }
  std::vector<int64_t> batches;
  for (const std::string& text : flags.batches) {
    FP_ASSIGN_OR_RETURN(batches.emplace_back(), ParsePositive("--batch-size", text));
  }
  workload::AddOtherSizes(log, sizes, batches);
  return absl::OkStatus();
}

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
  FP_ASSIGN_OR_RETURN(workload::Log log, workload::ReadWorkloadLog(flags.log, PrintNote, flags.shared.dynamic_sizes));
  FP_RETURN_IF_ERROR(AddOtherSizes(flags, log));
  FP_ASSIGN_OR_RETURN(const workload::Exported exported,
                      workload::Export(std::move(log), request, flags.all, PrintNote));
  Print(flags.shared.json ? output::AsJson(exported) : output::AsText(exported));
  return exported.Count(workload::Outcome::kExported) > 0 ? Exit::kFine : Exit::kFindings;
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
          "commands to tune. Each prediction is marked as one. The status is 1 if no record was written.\n"
          "MIOPEN_FIND_MODE=NORMAL and PyTorch's cudnn.benchmark = True search all the same. This is the way on\n"
          "Windows; on Linux, `firstpick exec -- PROGRAM` needs no log and covers every size.\n\n"
          "Example:\n"
          "  firstpick export run.log --out ~/.config/miopen --size 1280x768\n"
          "  firstpick export --undo --out ~/.config/miopen",
      .flags = {{"LOG", "", "As for `report`.", &flags->log},
                {"--out", "DIR", "The folder of user databases. Records that it has stay.", &flags->out, true},
                {"--build", "X.Y.Z.TWEAK", "MIOpen's build. Default: from the log, or an existing file's name.",
                 &flags->build},
                {"--size", "HxW", "Cover the network at this image size too. Repeatable.", &flags->sizes},
                {"--batch-size", "N", "Cover the network at this batch size too. Repeatable.", &flags->batches},
                {"--all", "", "Export the picks that are not confident too.", &flags->all},
                {"--no-configs", "", "No effect: no configuration is ever exported.", &flags->no_configs},
                {"--undo", "", "Remove the folder's predictions, and keep its measurements.", &flags->undo}},
      .run = [flags] { return flags->undo ? Undo(*flags) : Export(*flags); }};
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
