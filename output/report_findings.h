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

// It has a large share of the time, and is far from its roofline.
bool IsSlow(const workload::Diagnosis& diagnosis, const workload::ProblemDiagnosis& problem);

// "search, naive only", or nothing.
std::string DescribeTrouble(const workload::ProblemDiagnosis& problem);

// The solver that the problem's time is of, and whether that is "measured", "estimated" or "borrowed"; "-" for none.
std::string SolverOf(const workload::ProblemDiagnosis& problem);
std::string_view BasisOf(const workload::ProblemDiagnosis& problem);

std::vector<std::string> ListNearMisses(const Workload& work, const workload::ProblemDiagnosis& problem);

// The problem in words, with the name of its first layer if it has one.
std::string DescribeLayer(const workload::LoggedProblem& logged);

// "45%, memory": the roofline's share of the time, and what bounds that.
std::string DescribeRoofline(const workload::ProblemDiagnosis& problem);

}  // namespace firstpick::output
