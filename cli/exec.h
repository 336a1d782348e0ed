// The one command whose arguments are not all firstpick's.
#pragma once

#include "cli/command.h"

namespace firstpick::cli {

// If the command is `exec`, this takes "--" and all that follows off `argc`: the parser would rewrite those words.
Command ExecCommand(int& argc, char** argv);

}  // namespace firstpick::cli
