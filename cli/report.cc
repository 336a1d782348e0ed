#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/io/output_file.h"
#include "output/report.h"

namespace firstpick::cli {
namespace {

struct ReportFlags {
  SharedFlags shared;
  std::string log;
  std::string html;
  bool csv = false;
};

absl::Status WritePage(const OutputFile& page, const std::string& html) {
  FP_RETURN_IF_ERROR(WriteOutput(page, html));
  PrintNote("wrote " + page.path);
  return absl::OkStatus();
}

absl::StatusOr<Exit> Report(const ReportFlags& flags) {
  if (flags.csv && flags.shared.json) return BadInput("give only one of --csv and --json");
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  const OutputFile page{flags.html, FileKind::kPage, workflows::InputsOf({flags.log}, choices.options)};
  if (!page.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(page));
  FP_ASSIGN_OR_RETURN(workload::Log log, workload::ReadWorkloadLog(flags.log, PrintNote, flags.shared.dynamic_sizes));
  if (log.problems.empty() && !flags.csv) {
    if (!page.path.empty()) FP_RETURN_IF_ERROR(WritePage(page, output::MessagesAsPage(log)));
    Print(flags.shared.json ? output::MessagesAsJson(log) : output::MessagesAsText(log));
    return Exit::kFine;
  }
  FP_ASSIGN_OR_RETURN(const auto work, OpenWorkload(std::move(log), {choices}, PrintNote));
  if (!page.path.empty()) FP_RETURN_IF_ERROR(WritePage(page, output::ReportAsPage(*work)));
  if (flags.csv) {
    output::WriteReportAsCsv(*work, Print);
  } else {
    flags.shared.json ? output::WriteReportAsJson(*work, Print) : Print(output::ReportAsText(*work));
  }
  return Exit::kFine;
}

}  // namespace

Command ReportCommand() {
  const auto flags = std::make_shared<ReportFlags>();
  Command command{
      .name = "report",
      .summary = "Show where a workload's convolutions, GEMMs and attention spend their time, and what to do about it.",
      .details =
          "With MIOPEN_LOG_LEVEL=5 the log names the device, MIOpen's version and its choices too.\n"
          "HIPBLASLT_LOG_MASK=32 and ROCBLAS_LAYER=2 log GEMMs.\n\n"
          "Examples:\n"
          "  MIOPEN_ENABLE_LOGGING_CMD=1 MIOPEN_LOG_LEVEL=5 python train.py 2> run.log\n"
          "  firstpick report run.log --html report.html\n"
          "  firstpick report model.onnx --dim batch=8 --device mi300x",
      .flags = {{"LOG", "",
                 "A program's log, a list of commands, TunableOp's CSV file or an ONNX file; - is standard input.",
                 &flags->log, true},
                {"--html", "FILE", "Also write a self-contained page.", &flags->html},
                {"--csv", "", "Print the table of all problems as CSV.", &flags->csv}},
      .run = [flags] { return Report(*flags); }};
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
