// Starts firstpick's own programs from within the user's.
#pragma once

#include <string>
#include <vector>

namespace firstpick::exec {

// Runs a program to its end, and says whether it succeeded. `input` becomes its standard input, unless it is -1.
// What it prints is dropped.
bool RunProgram(const std::vector<std::string>& words, int input);

}  // namespace firstpick::exec
