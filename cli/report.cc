#include <filesystem>
#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/io/file.h"
#include "output/report.h"

namespace firstpick::cli {
namespace {

struct ReportFlags {
  SharedFlags shared;
  std::string log;
  std::string html;
};

absl::StatusOr<Exit> Report(const ReportFlags& flags) {
  if (std::error_code ignored; std::filesystem::equivalent(flags.html, flags.log, ignored)) {
    return BadInput("--html: %s is the log itself", flags.html);
  }
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  FP_ASSIGN_OR_RETURN(workload::Log log, workload::ReadWorkloadLog(flags.log, PrintNote));
  FP_ASSIGN_OR_RETURN(const auto work, OpenWorkload(std::move(log), {choices}, PrintNote));
  if (!flags.html.empty()) {
    FP_RETURN_IF_ERROR(WriteFileAtomically(flags.html, output::ReportAsPage(*work)));
    PrintNote("wrote " + flags.html);
  }
  flags.shared.json ? output::WriteReportAsJson(*work, Print) : Print(output::ReportAsText(*work));
  return Exit::kFine;
}

}  // namespace

Command ReportCommand() {
  const auto flags = std::make_shared<ReportFlags>();
  Command command{
      .name = "report",
      .summary = "Show where a workload's convolutions spend their time, and what to do about it.",
      .details =
          "With MIOPEN_LOG_LEVEL=5 the log names the device and MIOpen's version too.\n\n"
          "Example:\n"
          "  MIOPEN_ENABLE_LOGGING_CMD=1 MIOPEN_LOG_LEVEL=5 python train.py 2> run.log\n"
          "  firstpick report run.log --html report.html",
      .flags = {{"LOG", "", "A program's standard error, or a list of driver commands; - is standard input.",
                 &flags->log, true},
                {"--html", "FILE", "Also write a self-contained page.", &flags->html}},
      .run = [flags] { return Report(*flags); }};
  flags->shared.AddAll(command);
  return command;
}

}  // namespace firstpick::cli
