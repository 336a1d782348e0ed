// The results of an audit, a repair and a merge.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "workflows/databases/audit.h"
#include "workflows/databases/merge.h"
#include "workflows/databases/repair.h"

namespace firstpick::output {

// These give the text in pieces, since it can be larger than the database. They show `most` findings at most.
void WriteAuditAsText(const AuditReport& report, size_t most, const std::function<void(std::string_view)>& write);
void WriteAuditAsJson(const AuditReport& report, size_t most, const std::function<void(std::string_view)>& write);

std::string AsText(const PerfDbAudit& audit, size_t most);
std::string AsJson(const PerfDbAudit& audit, size_t most);

// A line for each problem among the first `most` findings.
std::string RetuneCommands(const AuditReport& report, size_t most, std::string_view indent);

std::string RepairAsText(const Repaired& repaired);
std::string RepairAsJson(const Repaired& repaired);
std::string MergeAsText(const Merged& merged);
std::string MergeAsJson(const Merged& merged);

}  // namespace firstpick::output
