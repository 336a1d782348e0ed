// Results go to standard output; messages and progress go to standard error. All of it passes through here, where a
// control character is spelled out as in JSON, so that no file, name or log can give the terminal a command.
#pragma once

#include <functional>
#include <string_view>

#include "absl/status/status.h"

namespace firstpick::cli {

void Print(std::string_view text);
// Fails if any output so far could not be written.
absl::Status FlushOutput();

void PrintNote(std::string_view message);
void PrintWarning(std::string_view message);
void PrintError(std::string_view message);

// Shows each step as a bar on a terminal, and elsewhere as a line for each quarter.
std::function<void(std::string_view step, double done)> ProgressBars();

}  // namespace firstpick::cli
