// The commands. Each is defined in the file of its name.
#pragma once

#include "cli/command.h"

namespace firstpick::cli {

Command RankCommand();
Command ExplainCommand();
Command ReportCommand();
Command CompareCommand();
Command ExportCommand();
Command CalibrateCommand();
Command EvalCommand();
Command TrainCommand();
Command DbCommand();
Command RunCommand();
Command TuneCommand();
Command DevicesCommand();
Command SolversCommand();

}  // namespace firstpick::cli
