#include <memory>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/device/device_file.h"
#include "engine/io/output_file.h"
#include "output/comparison.h"

namespace firstpick::cli {
namespace {

struct CompareFlags {
  SharedFlags shared;
  std::string workload;
  std::vector<std::string> devices;
  std::string html;
  bool csv = false;
};

absl::StatusOr<Exit> RunComparison(const CompareFlags& flags) {
  if (flags.csv && flags.shared.json) return BadInput("give only one of --csv and --json");
  FP_ASSIGN_OR_RETURN(const workflows::Choices choices, flags.shared.ToChoices());
  const OutputFile page{flags.html, FileKind::kPage, workflows::InputsOf({flags.workload}, choices.options)};
  if (!page.path.empty()) FP_RETURN_IF_ERROR(CheckOutput(page));
  FP_ASSIGN_OR_RETURN(const workload::Log log,
                      workload::ReadWorkloadLog(flags.workload, PrintNote, flags.shared.dynamic_sizes));
  std::vector<std::string> devices;
  for (const std::string& name : flags.devices) {
    FP_ASSIGN_OR_RETURN(devices.emplace_back(), ExpandDeviceFile(name));
  }
  FP_ASSIGN_OR_RETURN(const workload::Comparison comparison, workload::Compare(log, devices, choices, PrintNote));
  if (!page.path.empty()) {
    FP_RETURN_IF_ERROR(WriteOutput(page, output::AsPage(comparison)));
    PrintNote("wrote " + page.path);
  }
  Print(flags.csv           ? output::AsCsv(comparison)
        : flags.shared.json ? output::AsJson(comparison)
                            : output::AsText(comparison));
  return comparison.compared == std::ssize(log.problems) ? Exit::kFine : Exit::kFindings;
}

}  // namespace

Command CompareCommand() {
  const auto flags = std::make_shared<CompareFlags>();
  Command command{
      .name = "compare",
      .summary = "Estimate one workload on several devices, and show what makes the difference.",
      .details =
          "It counts convolutions, GEMMs and attention only, as the vendors' libraries run them. The status is 1 if a\n"
          "problem does not fit a device.\n\n"
          "Example:\n"
          "  firstpick compare run.log --device mi250x --device mi300x --html compare.html",
      .flags = {{"WORKLOAD", "", "Whatever `report` reads; - is standard input.", &flags->workload, true},
                {"--html", "FILE", "Also write a self-contained page.", &flags->html},
                {"--csv", "", "Print each problem on each device as CSV.", &flags->csv}},
      .run = [flags] { return RunComparison(*flags); }};
  flags->shared.AddNetworkFlags(command);
  flags->shared.AddAll(command);
  std::erase_if(command.flags, [](const Flag& flag) { return flag.name == "--device" || flag.name == "--max"; });
  command.flags.insert(
      command.flags.begin() + 1,
      {"--device", "NAME", "mi300x, h100, gfx942:304, card.yaml and so on. Give two or more.", &flags->devices});
  return command;
}

}  // namespace firstpick::cli
