#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/table.h"
#include "firstpick/format/ranking_output.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

constexpr size_t kItemsShown = 20;

void AppendProblems(std::string& out, const workload::Diagnosis& diagnosis) {
  Table table({">share", ">calls", ">time", "problem", "pick", "source", "notes"});
  for (const workload::ProblemDiagnosis& problem : diagnosis.problems) {
    const Solution* const pick = problem.solutions.empty() ? nullptr : &problem.solutions.front();
    table.AddRow({FormatPercent(diagnosis.Share(problem)), GroupDigits(problem.logged->calls),
                  pick ? FormatMilliseconds(pick->time_ms) : "-", FormatKey(problem.logged->problem),
                  pick ? pick->solver->name : "-", pick ? NameOf(pick->source) : "-", DescribeTrouble(problem)});
  }
  table.AppendTo(out);
}

}  // namespace

std::string ReportAsText(const Workload& work) {
  const workload::Diagnosis& diagnosis = work.diagnosis;
  std::string out = absl::StrFormat("%s on %s\n%s in %s, taking %s with the picks below.\n", work.log.path,
                                    DescribeSetting(work.ranker, Operation::kConvolution),
                                    Counted(std::ssize(diagnosis.problems), "distinct problem", "distinct problems"),
                                    Counted(diagnosis.calls, "call", "calls"), FormatMilliseconds(diagnosis.total_ms));
  if (work.log.other_commands > 0) {
    absl::StrAppendFormat(&out, "Left out: %s of other operations.\n",
                          Counted(work.log.other_commands, "call", "calls"));
  }
  out += '\n';
  AppendProblems(out, diagnosis);

  for (const FindingGroup& group : ListFindings(work)) {
    absl::StrAppendFormat(&out, "\n%s\n  %s\n", group.title, group.summary);
    const size_t shown = std::min(group.items.size(), kItemsShown);
    for (const std::string& item : std::span(group.items).first(shown)) absl::StrAppendFormat(&out, "  %s\n", item);
    if (shown < group.items.size()) {
      absl::StrAppendFormat(&out, "  ... and %d more, which --html and --json show\n", group.items.size() - shown);
    }
  }

  out += "\nWhat to do next\n";
  int number = 0;
  for (const NextStep& step : ListNextSteps(work)) {
    absl::StrAppendFormat(&out, "  %d. %s\n", ++number, step.text);
    if (!step.command.empty()) absl::StrAppendFormat(&out, "       %s\n", step.command);
  }
  return out;
}

}  // namespace firstpick::output
