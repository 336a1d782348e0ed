// What `run` and `tune` measured, as text and as JSON.
#pragma once

#include <string>

#include "workflows/run.h"
#include "workflows/tune.h"

namespace firstpick::output {

std::string AsText(const workflows::RunOutcome& outcome);
std::string AsJson(const workflows::RunOutcome& outcome);
std::string AsText(const workflows::TuneResult& result);
std::string AsJson(const workflows::TuneResult& result);

}  // namespace firstpick::output
