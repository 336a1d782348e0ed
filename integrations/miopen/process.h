// Starts firstpick's own programs from within the user's.
#pragma once

#include <string>
#include <vector>

namespace firstpick::exec {

// Runs a program to its end, and says whether it succeeded. `input` becomes its standard input, unless it is -1.
// What it prints is dropped, except with `may_speak` on standard error.
bool RunProgram(const std::vector<std::string>& words, int input, bool may_speak = false);

}  // namespace firstpick::exec
