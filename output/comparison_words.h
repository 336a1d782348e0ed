// What every form of a comparison says.
#pragma once

#include <string>
#include <vector>

#include "workflows/workload/comparison.h"

namespace firstpick::output {

// Paragraphs: which device is the fastest, and whether the intervals bear that out; then what does not fit.
std::vector<std::string> Summarise(const workload::Comparison& comparison);
// What the figures rest on, where that is not the device's own measurements or model of a vendor's library.
std::vector<std::string> ListCaveats(const workload::Comparison& comparison);

// "80% measured, 20% borrowed"
std::string DescribeSources(const workload::DeviceTotal& device);
// "12.1 ms to 15.0 ms"
std::string DescribeInterval(const workload::DeviceTotal& device);
// "+1.20 ms"
std::string FormatDifference(double ms);

// For a problem that has no pick on the device.
std::string WhyNoFit(const workload::DeviceTotal& device, size_t problem);
// "On mi50, GEMM, ...: it needs ...", for the first `most`, and then a count of the rest.
std::vector<std::string> ListMisfits(const workload::Comparison& comparison, size_t most);

}  // namespace firstpick::output
