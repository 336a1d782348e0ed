// The results of an audit, a repair and a merge.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "workflows/databases/audit.h"
#include "workflows/databases/merge.h"
#include "workflows/databases/repair.h"

namespace firstpick::output {

// Text and Markdown show each fact once, and JSON every finding as well. They show `most` at most.
std::string AsText(const AuditReport& report, size_t most);
std::string AsMarkdown(const AuditReport& report, size_t most);
// In pieces, since it can be larger than the database.
void WriteAuditAsJson(const AuditReport& report, size_t most, const std::function<void(std::string_view)>& write);

std::string AsText(const PerfDbAudit& audit, size_t most);
std::string AsMarkdown(const PerfDbAudit& audit, size_t most);
std::string AsJson(const PerfDbAudit& audit, size_t most);

// A line for each flagged problem.
std::string RetuneCommands(const AuditReport& report);

std::string RepairAsText(const Repaired& repaired);
std::string RepairAsJson(const Repaired& repaired);
std::string MergeAsText(const Merged& merged);
std::string MergeAsJson(const Merged& merged);

}  // namespace firstpick::output
