#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "firstpick/format/explanation_output.h"
#include "output/html.h"
#include "output/problem_words.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/words.h"
#include "output/workspace_chart.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;

constexpr size_t kBars = 10;
// These keep the page small, however many problems there are.
constexpr size_t kMostRows = 500;
constexpr size_t kMostExplained = 50;  // an explanation takes about 15 KiB
constexpr size_t kItemsUnfolded = 4;

std::string RowId(size_t index) { return absl::StrFormat("problem-%d", index + 1); }

const char* ColourOf(const ProblemDiagnosis& problem) {
  if (problem.naive_only) return "troubled";
  return IsMeasured(problem.solutions.front().source) ? "measured" : "estimated";
}

Html Legend() {
  Html legend;
  for (const auto& [colour, text] :
       {std::pair{"measured", "measured"}, {"estimated", "estimated"}, {"troubled", "naive only"}}) {
    legend.Add("i", "", {{"class", colour}}).Add("span", text);
  }
  return Html::Element("p", legend, {{"class", "legend muted right"}});
}

Html TimeBars(const Diagnosis& diagnosis) {
  Html bars;
  size_t shown = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (shown == kBars || problem.solutions.empty()) break;
    const std::string width = "width:" + FormatPercent(problem.total_ms() / diagnosis.problems.front().total_ms());
    Html row = Html::Element("span", DescribeProblem(problem.logged->problem));
    row.Add("span", Html::Element("i", "", {{"class", ColourOf(problem)}, {"style", width}}));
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
    points.push_back({&problem.solutions.front(), DescribeProblem(problem.logged->problem), ColourOf(problem),
                      diagnosis.Share(problem), "#" + RowId(points.size())});
  }
  return WorkspaceChart(points);
}

Html Details(const Workload& work, const ProblemDiagnosis& problem) {
  const Problem& asked = problem.logged->problem;
  std::vector<ChartPoint> points;
  for (const Solution& solution : problem.solutions) {
    points.push_back({&solution, solution.solver->Label(), IsMeasured(solution.source) ? "measured" : "estimated"});
  }
  return WorkspaceChart(points).Add(
      "pre", FormatExplanation(work.ranker, asked, work.ranker.Explain(asked, work.limits).value()));
}

Html ProblemTable(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  HtmlTable table({"Problem", ">Calls", "Pick", ">Time", ">Share", "Of roofline", ">Workspace", "Source", "Notes"});
  size_t index = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (index == kMostRows) break;
    Html details = Html::Element("p", Html::Text("Key: ").Add("code", FormatKey(problem.logged->problem)));
    if (!problem.logged->layers.empty()) details.Add("p", "Layers: " + Join(problem.logged->layers, ", "));
    details += index < kMostExplained ? Details(work, problem) : Html::Element("p", "Run `firstpick explain` on it.");
    const Solution* const pick = problem.solutions.empty() ? nullptr : &problem.solutions.front();
    using Cell = HtmlTable::Cell;
    table.AddRow({{DescribeProblem(problem.logged->problem)},
                  {GroupDigits(problem.logged->calls), static_cast<double>(problem.logged->calls)},
                  {pick ? pick->solver->Label() : ""},
                  pick ? Cell{FormatMilliseconds(pick->time_ms), pick->time_ms} : Cell{},
                  {FormatPercent(diagnosis.Share(problem)), diagnosis.Share(problem)},
                  {DescribeRoofline(problem), problem.roofline_share()},
                  pick ? Cell{FormatBytes(pick->workspace_bytes), static_cast<double>(pick->workspace_bytes)} : Cell{},
                  {std::string(pick ? NameOf(pick->source) : "")},
                  {DescribeTrouble(problem)}},
                 details, RowId(index));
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
  HtmlTable table({"Shape", ">Problems", ">Calls", ">Time", ">Search"});
  for (const ShapeTotal& total : TotalsByShape(diagnosis)) {
    table.AddRow({{std::string(total.shape)},
                  {GroupDigits(total.problems), static_cast<double>(total.problems)},
                  {GroupDigits(total.calls), static_cast<double>(total.calls)},
                  {FormatDuration(total.total_ms), total.total_ms},
                  {total.search_ms > 0 ? FormatDuration(total.search_ms) : "-", total.search_ms}});
  }
  return table.ToHtml();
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
  const std::pair<std::string, std::string> time(FormatDuration(diagnosis.total_ms), "in calls, with the best picks"),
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
  body.Add("h2", "Where the time goes") += Legend();
  body += TimeBars(diagnosis);
  body.Add("h2", "Time against workspace");
  body.Add("p", "One call of each problem's pick; a larger dot has more of the total time.", {{"class", "muted"}});
  body += PicksChart(diagnosis);
  body.Add("h2", "Problems");
  body.Add("p", "Click a title to sort, and a row for its key, its solvers and their explanation.",
           {{"class", "muted"}});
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
