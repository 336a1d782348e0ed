#include "cli/commands.h"
#include "cli/exec.h"

int main(int argc, char** argv) {
  namespace cli = firstpick::cli;
  const cli::Command program{
      .name = "firstpick",
      .summary = "Chooses GPU kernels, so that programs need not wait for a search.",
      .details =
          "Example:\n"
          "  firstpick rank --device mi300x 'convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1'\n\n"
          "Exit status: 0 fine; 1 findings, or no solution; 2 bad input; 3 backend unavailable; 4 out of memory.",
      .subcommands = {
          cli::ExecCommand(argc, argv),
          cli::RankCommand(),
          cli::ExplainCommand(),
          cli::ReportCommand(),
          cli::CompareCommand(),
          cli::ExportCommand(),
          cli::CalibrateCommand(),
          cli::EvalCommand(),
          cli::TrainCommand(),
          cli::DbCommand(),
          cli::RunCommand(),
          cli::TuneCommand(),
          cli::DevicesCommand(),
          cli::SolversCommand(),
      }};
  return cli::RunCommandLine(program, argc, argv);
}
