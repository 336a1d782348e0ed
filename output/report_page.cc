#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "firstpick/format/explanation_output.h"
#include "firstpick/format/ranking_output.h"
#include "output/html.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/words.h"
#include "output/workspace_chart.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;

constexpr size_t kBars = 10;
constexpr size_t kMostExplained = 500;  // an explanation takes about 15 KiB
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
  double rest = 1;
  size_t shown = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (shown == kBars || problem.solutions.empty()) break;
    const std::string width = "width:" + FormatPercent(problem.total_ms() / diagnosis.problems.front().total_ms());
    Html row = Html::Element("code", FormatKey(problem.logged->problem));
    row.Add("span", Html::Element("i", "", {{"class", ColourOf(problem)}, {"style", width}}));
    row.Add("span",
            absl::StrFormat("%s, %s", FormatMilliseconds(problem.total_ms()), FormatPercent(diagnosis.Share(problem))),
            {{"class", "right"}});
    bars.Add("a", row, {{"href", "#" + RowId(shown++)}});
    rest -= diagnosis.Share(problem);
  }
  if (shown == kBars && shown < diagnosis.problems.size()) {
    bars.Add(
        "p",
        absl::StrFormat("The other %d take %s.", diagnosis.problems.size() - shown, FormatPercent(std::max(rest, 0.0))),
        {{"class", "muted right"}});
  }
  return Html::Element("div", bars, {{"class", "bars"}});
}

Html PicksChart(const Diagnosis& diagnosis) {
  std::vector<ChartPoint> points;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    if (problem.solutions.empty()) break;
    points.push_back({&problem.solutions.front(), FormatKey(problem.logged->problem), ColourOf(problem),
                      diagnosis.Share(problem), "#" + RowId(points.size())});
  }
  return WorkspaceChart(points);
}

Html Details(const Workload& work, const ProblemDiagnosis& problem) {
  const Problem& asked = problem.logged->problem;
  std::vector<ChartPoint> points;
  for (const Solution& solution : problem.solutions) {
    points.push_back({&solution, solution.solver->name, IsMeasured(solution.source) ? "measured" : "estimated"});
  }
  // A log's problems are valid.
  return WorkspaceChart(points).Add(
      "pre", FormatExplanation(work.ranker, asked, work.ranker.Explain(asked, work.limits).value()));
}

Html ProblemTable(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  HtmlTable table({"Problem", ">Calls", "Pick", ">Time", ">Share", ">Workspace", "Source", "Notes"});
  size_t index = 0;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    const Solution* const pick = problem.solutions.empty() ? nullptr : &problem.solutions.front();
    using Cell = HtmlTable::Cell;
    table.AddRow(
        {{FormatKey(problem.logged->problem)},
         {GroupDigits(problem.logged->calls), static_cast<double>(problem.logged->calls)},
         {pick ? pick->solver->name : ""},
         pick ? Cell{FormatMilliseconds(pick->time_ms), pick->time_ms} : Cell{},
         {FormatPercent(diagnosis.Share(problem)), diagnosis.Share(problem)},
         pick ? Cell{FormatBytes(pick->workspace_bytes), static_cast<double>(pick->workspace_bytes)} : Cell{},
         {std::string(pick ? NameOf(pick->source) : "")},
         {DescribeTrouble(problem)}},
        index < kMostExplained ? Details(work, problem) : Html::Element("p", "Run `firstpick explain` on this key."),
        RowId(index));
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
  return section.Add("details", Html::Element("summary", absl::StrFormat("%d more", items.size() - shown))
                                    .Add("pre", Join(items.subspan(shown), "\n")));
}

Html NextSteps(const Workload& work) {
  Html list;
  for (const NextStep& step : ListNextSteps(work)) {
    Html item = Html::Text(step.text);
    if (!step.command.empty()) item.Add("pre", step.command);
    list.Add("li", item);
  }
  return Html::Element("ol", list);
}

}  // namespace

std::string ReportAsPage(const Workload& work) {
  const Diagnosis& diagnosis = work.diagnosis;
  const auto count = [&](bool ProblemDiagnosis::* trait) {
    return GroupDigits(std::ranges::count(diagnosis.problems, true, trait));
  };
  Html body = Html::Element("p", DescribeSetting(work.ranker, Operation::kConvolution), {{"class", "muted"}});
  body += HtmlFigures({{FormatMilliseconds(diagnosis.total_ms), "with the best picks"},
                       {GroupDigits(diagnosis.calls), "calls"},
                       {GroupDigits(std::ssize(diagnosis.problems)), "distinct problems"},
                       {count(&ProblemDiagnosis::searches), "will trigger a search"},
                       {count(&ProblemDiagnosis::naive_only), "have only the naive kernel"}});
  body.Add("h2", "Where the time goes") += Legend();
  body += TimeBars(diagnosis);
  body.Add("h2", "Time against workspace");
  body.Add("p", "One call of each problem's pick; a larger dot has more of the total time.", {{"class", "muted"}});
  body += PicksChart(diagnosis);
  body.Add("h2", "Problems");
  body.Add("p", "Click a title to sort, and a row for its solvers and their explanation.", {{"class", "muted"}});
  body += ProblemTable(work);
  for (const FindingGroup& group : ListFindings(work)) body += Findings(group);
  body.Add("h2", "What to do next") += NextSteps(work);
  return HtmlPage(absl::StrFormat("firstpick report: %s", BaseName(work.log.path)), body);
}

}  // namespace firstpick::output
