// The sentences that open a report: what is slow, by about how much, and why.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflows/workload/workload.h"

namespace firstpick::output {

struct Statement {
  std::string text;
  std::string quote = {};  // a line of the log, or a command
};

// The device, and the catalogue of each operation that the workload has.
std::string DescribeWorkSetting(const workload::Workload& work);

// A crash comes first, and then the other errors and complaints.
std::vector<Statement> DescribeTroubles(const workload::Log& log);

// It opens with the troubles.
std::vector<Statement> Summarise(const workload::Workload& work);
// For a log that has complaints or warnings, but no problem.
std::vector<Statement> SummariseMessages(const workload::Log& log);

// The command that runs PROGRAM with MIOpen's logging on.
std::string LoggingCommand(const workload::Log& log);

// What to do, the most useful first. Never empty.
std::vector<Statement> ListNextSteps(const workload::Workload& work);

struct ShapeTotal {
  std::string_view shape;
  int64_t problems = 0;
  int64_t calls = 0;
  double total_ms = 0;
  double search_ms = 0;
};

// The most time first.
std::vector<ShapeTotal> TotalsByShape(const workload::Diagnosis& diagnosis);

// "The other 12 problems take 3.1 ms, 4.0% of the time."; empty if all are shown.
std::string DescribeTail(const workload::Diagnosis& diagnosis, size_t shown);

}  // namespace firstpick::output
