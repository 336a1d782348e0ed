// Shell completion. The shells' scripts ask the program, so they know every command, flag, device and solver.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"

namespace firstpick::cli {

// `firstpick __complete WORD...` prints the candidates, one a line.
inline constexpr std::string_view kCompleteWord = "__complete";

// The candidates for the last of the words, which follow the program's name. None stands for the names of files.
std::vector<std::string> Complete(const Command& program, std::span<const char* const> words);

}  // namespace firstpick::cli
