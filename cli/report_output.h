// A workload's report as text, as JSON and as a page.
#pragma once

#include <string>

#include "cli/logged_workload.h"

namespace firstpick::cli {

// These two write to standard output.
void PrintReportText(const LoggedWorkload& work);
void PrintReportJson(const LoggedWorkload& work);

std::string FormatReportPage(const LoggedWorkload& work);

}  // namespace firstpick::cli
