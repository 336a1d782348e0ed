// What MIOpen's messages say besides its commands and its warnings about workspace.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/miopen/log.h"

namespace firstpick::workload {

// The device, the build, the find mode and the operating system.
void ReadSetting(std::string_view message, Log& log);

// The times that a search measured, and its choice. They name no problem: `problem` is the one logged last.
void ReadSearchResult(std::string_view message, LoggedProblem& problem);

// The time since the message before, as in "MIOpen(HIP)  12.175: "; 0 if it has none.
double ElapsedMs(std::string_view message);

}  // namespace firstpick::workload
