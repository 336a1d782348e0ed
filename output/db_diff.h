// The comparison of two find-dbs or perf-dbs. Each list shows `most` problems at most.
#pragma once

#include <string>

#include "workflows/databases/gate.h"

namespace firstpick::output {

std::string DiffAsText(const DbDiff& diff, const Gate& gate, size_t most);
std::string DiffAsJson(const DbDiff& diff, const Gate& gate, size_t most);
std::string DiffAsPage(const DbDiff& diff, const Gate& gate, size_t most);
std::string DiffAsMarkdown(const DbDiff& diff, const Gate& gate, size_t most);

}  // namespace firstpick::output
