// A comparison of devices as text, as JSON, as CSV and as a page.
#pragma once

#include <string>

#include "workflows/workload/comparison.h"

namespace firstpick::output {

std::string AsText(const workload::Comparison& comparison);
std::string AsJson(const workload::Comparison& comparison);
// A row for each problem on each device.
std::string AsCsv(const workload::Comparison& comparison);
std::string AsPage(const workload::Comparison& comparison);

}  // namespace firstpick::output
