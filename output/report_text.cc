#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/table.h"
#include "output/problem_words.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::ProblemDiagnosis;

constexpr size_t kProblemsShown = 20;
constexpr size_t kItemsShown = 5;

void AppendStatement(std::string& out, std::string_view label, const Statement& statement) {
  AppendWrapped(out, label, statement.text);
  if (!statement.quote.empty()) out.append(label.size() + 2, ' ').append(statement.quote) += '\n';
}

void AppendSummary(std::string& out, const std::vector<Statement>& summary) {
  for (const Statement& statement : summary) AppendStatement(out += '\n', "", statement);
}

void AppendShapes(std::string& out, const workload::Diagnosis& diagnosis) {
  Table table({"shape", ">problems", ">calls", ">all calls", ">search"});
  for (const ShapeTotal& total : TotalsByShape(diagnosis)) {
    table.AddRow({total.shape, GroupDigits(total.problems), GroupDigits(total.calls), FormatDuration(total.total_ms),
                  total.search_ms > 0 ? FormatDuration(total.search_ms) : "-"});
  }
  table.AppendTo(out);
}

void AppendProblems(std::string& out, const workload::Diagnosis& diagnosis) {
  Table table({">share", ">calls", ">one call", "of roofline", "problem", "solver", "time is", "notes"});
  for (const ProblemDiagnosis& problem :
       std::span(diagnosis.problems).first(std::min(diagnosis.problems.size(), kProblemsShown))) {
    table.AddRow({FormatPercent(diagnosis.Share(problem)), GroupDigits(problem.logged->calls),
                  problem.time_ms() > 0 ? FormatMilliseconds(problem.time_ms()) : "-", DescribeRoofline(problem),
                  DescribeProblem(problem.logged->problem), SolverOf(problem), BasisOf(problem),
                  DescribeTrouble(problem)});
  }
  table.AppendTo(out);
  if (const std::string tail = DescribeTail(diagnosis, kProblemsShown); !tail.empty()) out += tail + '\n';
  out += "--csv lists every problem, with its key.\n";
}

}  // namespace

std::string ReportAsText(const Workload& work) {
  std::string out = absl::StrFormat("%s on %s\n", work.log.path, DescribeWorkSetting(work));
  AppendSummary(out, Summarise(work));
  out += "\nWhat to do\n";
  int number = 0;
  for (const Statement& step : ListNextSteps(work)) AppendStatement(out, absl::StrFormat("  %d. ", ++number), step);

  out += "\nWhere the time goes\n";
  AppendShapes(out, work.diagnosis);
  if (work.log.other_commands > 0) {
    absl::StrAppendFormat(&out, "Left out: %s of other operations.\n",
                          Counted(work.log.other_commands, "call", "calls"));
  }
  AppendProblems(out += '\n', work.diagnosis);

  for (const FindingGroup& group : ListFindings(work)) {
    absl::StrAppendFormat(&out, "\n%s\n  %s\n", group.title, group.summary);
    const size_t shown = std::min(group.items.size(), kItemsShown);
    for (const std::string& item : std::span(group.items).first(shown)) absl::StrAppendFormat(&out, "  %s\n", item);
    if (const int64_t more = group.count - static_cast<int64_t>(shown); more > 0) {
      absl::StrAppendFormat(&out, "  ... and %s more, which --json shows\n", GroupDigits(more));
    }
  }
  return out;
}

std::string MessagesAsText(const workload::Log& log) {
  std::string out = log.path + '\n';
  AppendSummary(out, SummariseMessages(log));
  return out;
}

void WriteReportAsCsv(const Workload& work, const std::function<void(std::string_view)>& write) {
  write(
      "key,problem,calls,total_ms,share,search_ms,pick,time_ms,workspace_bytes,source,chosen,chosen_ms,notes,"
      "catalog,roofline_ms,roofline_share,bound,layers\n");
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    std::string pick = ",,,";
    if (!problem.solutions.empty()) {
      const Solution& best = problem.solutions.front();
      pick = absl::StrFormat("%s,%g,%d,%s", CsvText(best.solver->Label()), best.time_ms, best.workspace_bytes,
                             NameOf(best.source));
    }
    const std::string chosen =
        problem.IsTimedInLog() ? absl::StrFormat("%s,%g", CsvText(SolverOf(problem)), problem.time_ms()) : ",";
    write(absl::StrFormat(
        "%s,%s,%d,%g,%g,%g,%s,%s,%s,%s,%g,%g,%s,%s\n", FormatKey(problem.logged->problem),
        CsvText(DescribeProblem(problem.logged->problem)), problem.logged->calls, problem.total_ms(),
        work.diagnosis.Share(problem), problem.search_ms, pick, chosen, CsvText(DescribeTrouble(problem)),
        CsvText(std::string(work.ranker.catalog(OperationOf(problem.logged->problem)))), problem.roofline_ms,
        problem.roofline_share(), workload::kBoundNames[static_cast<size_t>(problem.bound)],
        CsvText(Join(problem.logged->layers, " "))));
  }
}

}  // namespace firstpick::output
