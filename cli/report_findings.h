// A workload's diagnosis in words, for the text, the page and the JSON of `report` alike.
#pragma once

#include <string>
#include <vector>

#include "cli/logged_workload.h"

namespace firstpick::cli {

struct FindingGroup {
  std::string title;
  std::string summary;
  std::vector<std::string> items = {};
};

struct NextStep {
  std::string text;
  std::string command = {};
};

// Only the groups that have something to say.
std::vector<FindingGroup> ListFindings(const LoggedWorkload& work);
// Never empty.
std::vector<NextStep> ListNextSteps(const LoggedWorkload& work);

// The rejections that a change of shape, type or layout could lift.
std::vector<SolverTrace> NearRejections(const LoggedWorkload& work, const Problem& problem);

// "search, naive only", or nothing.
std::string DescribeTrouble(const workload::ProblemDiagnosis& problem);
std::string FormatShare(double share);

}  // namespace firstpick::cli
