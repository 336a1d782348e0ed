// A workload's report as text, as JSON, as CSV and as a page.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "workflows/workload/workload.h"

namespace firstpick::output {

std::string ReportAsText(const workload::Workload& work);
std::string ReportAsPage(const workload::Workload& work);
// Hands it over in pieces, since a log may have very many problems.
void WriteReportAsJson(const workload::Workload& work, const std::function<void(std::string_view)>& write);
// A row for each problem.
void WriteReportAsCsv(const workload::Workload& work, const std::function<void(std::string_view)>& write);

// For a log that has complaints or warnings, but no problem.
std::string MessagesAsText(const workload::Log& log);
std::string MessagesAsPage(const workload::Log& log);
std::string MessagesAsJson(const workload::Log& log);

}  // namespace firstpick::output
