// A workload's diagnosis in words, for the text, the page and the JSON of `report` alike.
#pragma once

#include <string>
#include <vector>

#include "workflows/workload/workload.h"

namespace firstpick::output {

using workload::Workload;

struct FindingGroup {
  std::string title;
  std::string summary;
  std::vector<std::string> items = {};  // the first hundred
  int64_t count = 0;
};

// Only the groups that have something to say.
std::vector<FindingGroup> ListFindings(const Workload& work);

// The rejections that a change of shape, type or layout could lift.
std::vector<SolverTrace> NearRejections(const Workload& work, const Problem& problem);

// "search, naive only", or nothing.
std::string DescribeTrouble(const workload::ProblemDiagnosis& problem);

// "padded GEMM sizes (50257 to 50304)"
std::string DescribeChange(const Problem& problem, const workload::Change& change);

// The problem in words, with the name of its first layer if it has one.
std::string DescribeLayer(const workload::LoggedProblem& logged);

// "45%, memory": the pick's share of the roofline, and what bounds that.
std::string DescribeRoofline(const workload::ProblemDiagnosis& problem);

}  // namespace firstpick::output
