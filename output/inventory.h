// The lists of devices and of solvers, as tables and as JSON.
#pragma once

#include <string>

#include "workflows/inventory.h"

namespace firstpick::output {

std::string AsText(const workflows::DeviceList& list);
std::string AsJson(const workflows::DeviceList& list);
std::string AsText(const workflows::SolverList& list);
std::string AsJson(const workflows::SolverList& list);

}  // namespace firstpick::output
