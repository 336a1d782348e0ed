// What `export` wrote or removed, as text and as JSON.
#pragma once

#include <string>

#include "workflows/workload/export.h"

namespace firstpick::output {

std::string AsText(const workload::Exported& exported);
std::string AsJson(const workload::Exported& exported);

std::string UndoAsText(int64_t removed, const std::string& folder);
std::string UndoAsJson(int64_t removed);

}  // namespace firstpick::output
