// A workload's report as text, as JSON and as a page.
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

}  // namespace firstpick::output
