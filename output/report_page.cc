#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "output/html.h"
#include "output/problem_words.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/solver_list.h"
#include "output/solver_words.h"
#include "output/words.h"
#include "output/workspace_chart.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;

constexpr size_t kBars = 10;
// These keep the page small, however many problems there are.
constexpr size_t kMostRows = 500;
constexpr size_t kItemsUnfolded = 4;

std::string RowId(size_t index) { return absl::StrFormat("problem-%d", index + 1); }

Html TimeBars(const Diagnosis& diagnosis) {
  Html bars;
  size_t shown = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (shown == kBars || problem.time_ms() == 0) break;
    const std::string width = "width:" + FormatPercent(problem.total_ms() / diagnosis.problems.front().total_ms());
    Html row = Html::Element("span", DescribeProblem(problem.logged->problem));
    row.Add("span", Html::Element("i", "", {{"class", std::string(BasisOf(problem))}, {"style", width}}));
    row.Add("span",
            absl::StrFormat("%s, %s", FormatMilliseconds(problem.total_ms()), FormatPercent(diagnosis.Share(problem))),
            {{"class", "right"}});
    bars.Add("a", row, {{"href", "#" + RowId(shown++)}});
  }
  bars.Add("p", DescribeTail(diagnosis, shown), {{"class", "muted"}});
  return Html::Element("div", bars, {{"class", "bars"}});
}

Html PicksChart(const Diagnosis& diagnosis) {
  std::vector<ChartPoint> points;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (points.size() == kMostRows || problem.solutions.empty()) break;
    points.push_back({&problem.solutions.front(), DescribeProblem(problem.logged->problem),
                      std::string(BasisOf(problem.solutions.front())), diagnosis.Share(problem),
                      "#" + RowId(points.size())});
  }
  return WorkspaceChart(points);
}

Html Details(const Workload& work, const ProblemDiagnosis& problem) {
  Html details = Html::Element("p", Html::Text("Key: ").Add("code", FormatKey(problem.logged->problem)));
  if (!problem.logged->layers.empty()) details.Add("p", "Layers: " + Join(problem.logged->layers, ", "));
  if (problem.logged->tuned) details.Add("p", "The time above is the one that TunableOp measured. The estimate is:");
  details += SolverList(problem.solutions);
  for (const std::string& miss : ListNearMisses(work, problem)) details.Add("p", miss, {{"class", "muted"}});
  return details;
}

Html ProblemTable(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  HtmlTable table(
      {"Problem", ">Calls", "Solver", ">One call", ">All calls", ">Share", "Time is", "Of roofline", "Notes"});
  size_t index = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (index == kMostRows) break;
    const auto time = [](double ms) { return HtmlTable::Cell{ms > 0 ? FormatDuration(ms) : "-", ms}; };
    table.AddRow({{DescribeProblem(problem.logged->problem)},
                  {GroupDigits(problem.logged->calls), static_cast<double>(problem.logged->calls)},
                  {SolverOf(problem)},
                  time(problem.time_ms()),
                  time(problem.total_ms()),
                  {FormatPercent(diagnosis.Share(problem)), diagnosis.Share(problem)},
                  {std::string(BasisOf(problem))},
                  {DescribeRoofline(problem), problem.roofline_share()},
                  {DescribeTrouble(problem)}},
                 Details(work, problem), RowId(index));
    ++index;
  }
  return table.ToHtml();
}

Html Findings(const FindingGroup& group) {
  Html section = Html::Element("h2", group.title).Add("p", group.summary);
  const std::span<const std::string> items = group.items;
  const size_t shown = std::min(items.size(), kItemsUnfolded);
  if (shown > 0) section.Add("pre", Join(items.first(shown), "\n"));
  if (shown == items.size()) return section;
  std::string more = absl::StrFormat("%d more", items.size() - shown);
  if (group.count > std::ssize(items)) more += ", of " + GroupDigits(group.count) + " in all";
  return section.Add("details", Html::Element("summary", more).Add("pre", Join(items.subspan(shown), "\n")));
}

Html AsItems(const char* tag, const std::vector<Statement>& statements) {
  Html items;
  for (const Statement& statement : statements) {
    Html item = Html::Text(statement.text);
    if (!statement.quote.empty()) item.Add("pre", statement.quote);
    items.Add(tag, item);
  }
  return items;
}

Html Answer(const std::vector<Statement>& summary) {
  return Html::Element("div", AsItems("div", summary), {{"class", "answer"}});
}

Html ShapeTable(const Diagnosis& diagnosis) {
  HtmlTable table({"Shape", ">Problems", ">Calls", ">All calls", ">Search"});
  for (const ShapeTotal& total : TotalsByShape(diagnosis)) {
    table.AddRow({{std::string(total.shape)},
                  {GroupDigits(total.problems), static_cast<double>(total.problems)},
                  {GroupDigits(total.calls), static_cast<double>(total.calls)},
                  {FormatDuration(total.total_ms), total.total_ms},
                  {total.search_ms > 0 ? FormatDuration(total.search_ms) : "-", total.search_ms}});
  }
  return table.ToHtml();
}

// "70% measured, 30% borrowed", or one word for all of it.
std::string DescribeBases(const Diagnosis& diagnosis) {
  std::map<std::string_view, double> shares;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.time_ms() > 0) shares[BasisOf(problem)] += diagnosis.Share(problem);
  }
  std::vector<std::string> parts;
  parts.reserve(shares.size());
  for (const auto& [basis, share] : shares)
    parts.push_back((shares.size() > 1 ? FormatPercent(share, 0) + ' ' : "").append(basis));
  return Join(parts, ", ");
}

std::string TitleOf(const workload::Log& log) { return absl::StrFormat("firstpick report: %s", BaseName(log.path)); }

}  // namespace

std::string ReportAsPage(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  const auto count = [&](bool ProblemDiagnosis::* trait) {
    return GroupDigits(std::ranges::count(diagnosis.problems, true, trait));
  };
  Html body = Html::Element("p", DescribeWorkSetting(work), {{"class", "muted"}});
  body += Answer(Summarise(work));
  body.Add("h2", "What to do").Add("ol", AsItems("li", ListNextSteps(work)));
  const std::pair<std::string, std::string> time(FormatDuration(diagnosis.total_ms),
                                                 "in all calls, " + DescribeBases(diagnosis)),
      calls(GroupDigits(diagnosis.calls), "calls"),
      problems(GroupDigits(std::ssize(diagnosis.problems)), "distinct problems");
  const double search_ms = diagnosis.search.total_ms();
  body += !work.InvolvesMiopen()
              ? HtmlFigures({time, calls, problems})
              : HtmlFigures({{search_ms > 0 ? FormatDuration(search_ms) : "none", "search, estimated"},
                             time,
                             calls,
                             problems,
                             {count(&ProblemDiagnosis::searches), "need a search"},
                             {count(&ProblemDiagnosis::naive_only), "have only the naive kernel"}});
  body.Add("h2", "Where the time goes, over all calls") += Legend({"measured", "estimated", "borrowed"});
  body += TimeBars(diagnosis);
  Html chart = Html::Element("h2", "Time against workspace");
  chart.Add("p", "One call of each problem's pick; a larger dot has more of the total time.", {{"class", "muted"}});
  body.Add("div", chart += PicksChart(diagnosis), {{"class", "wide"}});
  body.Add("h2", "Problems");
  body.Add("p", "Click a title to sort, and a row for its key and its solvers.", {{"class", "muted"}});
  body += ProblemTable(work);
  if (const std::string tail = DescribeTail(diagnosis, kMostRows); !tail.empty()) {
    body.Add("p", tail + " `firstpick report --csv` prints the whole table.", {{"class", "muted"}});
  }
  body.Add("h2", "By kind of shape") += ShapeTable(diagnosis);
  for (const FindingGroup& group : ListFindings(work)) body += Findings(group);
  return HtmlPage(TitleOf(work.log), body);
}

std::string MessagesAsPage(const workload::Log& log) { return HtmlPage(TitleOf(log), Answer(SummariseMessages(log))); }

}  // namespace firstpick::output
