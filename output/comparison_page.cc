#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "output/comparison.h"
#include "output/comparison_words.h"
#include "output/html.h"
#include "output/problem_words.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/solver_list.h"
#include "output/solver_words.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Comparison;
using workload::DeviceTotal;

constexpr size_t kMostPlotted = 6;
constexpr size_t kMostProblems = 200;  // for each device, which keeps the page small

// One line of a plot. The bars are boxes, and not SVG, so that the text keeps its size on a narrow screen.
void AddBar(Html& plot, const std::string& label, const Html& bar, const std::string& value) {
  plot.Add("span", label).Add("span", bar, {{"class", "track"}}).Add("span", value, {{"class", "right"}});
}

Html Box(std::string_view colour, double from, double to) {
  return Html::Element("i", "",
                       {{"class", std::string(colour)},
                        {"style", "left:" + FormatPercent(from) + ";width:" + FormatPercent(to - from)}});
}

Html TotalsPlot(const Comparison& comparison) {
  const double scale = std::ranges::max_element(comparison.devices, {}, &DeviceTotal::high_ms)->high_ms;
  Html plot;
  for (const DeviceTotal& total : comparison.devices) {
    Html bar = Box("estimated", 0, total.total_ms / scale);
    bar += Box("measured", 0, total.measured_ms / scale);
    bar += Box("borrowed", (total.total_ms - total.borrowed_ms) / scale, total.total_ms / scale);
    if (total.low_ms < total.high_ms) bar += Box("interval", total.low_ms / scale, total.high_ms / scale);
    AddBar(plot, total.device().ExactName(), bar, FormatDuration(total.total_ms));
  }
  return Html::Element("div", plot, {{"class", "plot"}});
}

Html TotalsTable(const Comparison& comparison) {
  HtmlTable table({"Device", ">Total", ">80% interval", ">Ratio", "Times are"});
  for (const DeviceTotal& total : comparison.devices) {
    const double ratio = total.total_ms / comparison.devices.front().total_ms;
    table.AddRow({{DescribeWorkSetting(*total.work)},
                  {FormatDuration(total.total_ms), total.total_ms},
                  {DescribeInterval(total), total.high_ms},
                  {absl::StrFormat("%.2f", ratio), ratio},
                  {DescribeSources(total)}});
  }
  return table.ToHtml();
}

// The problems on which the slowest device differs most from the fastest, on every device and to one scale.
Html ProblemsPlot(const Comparison& comparison) {
  std::vector<size_t> problems = comparison.ByDifference(comparison.devices.back());
  problems.resize(std::min(problems.size(), kMostPlotted));
  const auto stretch = [](const Solution& pick) { return pick.time_high_ms / pick.time_ms; };
  double scale = 0;
  for (const size_t i : problems) {
    for (const DeviceTotal& total : comparison.devices) {
      scale = std::max(scale, comparison.TotalMs(total, i) * stretch(*total.placements[i].pick));
    }
  }
  Html plot;
  for (const size_t i : problems) {
    plot.Add("b", DescribeLayer(comparison.log().problems[i]));
    for (const DeviceTotal& total : comparison.devices) {
      const Solution& pick = *total.placements[i].pick;
      const double end = comparison.TotalMs(total, i) / scale;
      Html bar = Box(BasisOf(pick), 0, end);
      if (pick.time_low_ms < pick.time_high_ms) {
        bar += Box("interval", end * pick.time_low_ms / pick.time_ms, end * stretch(pick));
      }
      AddBar(plot, total.device().ExactName(), bar, FormatDuration(comparison.TotalMs(total, i)));
    }
  }
  return Html::Element("div", plot, {{"class", "plot"}});
}

Html Differences(const Comparison& comparison, const DeviceTotal& slower) {
  const DeviceTotal& fastest = comparison.devices.front();
  const std::string name = slower.device().ExactName();
  HtmlTable table({"Problem", ">Calls", ">Difference", '>' + name, '>' + fastest.device().ExactName(), ">Ratio"});
  const std::vector<size_t> problems = comparison.ByDifference(slower);
  for (const size_t i : std::span(problems).first(std::min(problems.size(), kMostProblems))) {
    const workload::LoggedProblem& logged = comparison.log().problems[i];
    Html picks = Html::Element("p", Html::Text("Key: ").Add("code", FormatKey(logged.problem)));
    for (const DeviceTotal* const total : {&slower, &fastest}) {
      picks.Add("p", "One call on " + total->device().ExactName() + ':');
      picks += total->work->log.problems[i].tuned ? Html::Element("p", "As TunableOp measured it.")
                                                  : SolverList({&*total->placements[i].pick, 1});
    }
    const double there = comparison.TotalMs(slower, i);
    const double here = comparison.TotalMs(fastest, i);
    table.AddRow({{DescribeLayer(logged)},
                  {GroupDigits(logged.calls), static_cast<double>(logged.calls)},
                  {FormatDifference(there - here), there - here},
                  {FormatDuration(there), there},
                  {FormatDuration(here), here},
                  {absl::StrFormat("%.2f", there / here), there / here}},
                 picks);
  }
  Html section = Html::Element("summary", absl::StrFormat("%s against %s: %s", name, fastest.device().ExactName(),
                                                          FormatDifference(slower.total_ms - fastest.total_ms)));
  section += table.ToHtml();
  if (problems.size() > kMostProblems)
    section.Add("p", "`firstpick compare --csv` lists the rest.", {{"class", "muted"}});
  return Html::Element("details", section);
}

Html Items(const char* tag, const std::vector<std::string>& texts) {
  Html items;
  for (const std::string& text : texts) items.Add(tag, text);
  return items;
}

}  // namespace

std::string AsPage(const Comparison& comparison) {
  Html body = Html::Element("div", Items("div", Summarise(comparison)), {{"class", "answer"}});
  const auto add_list = [&](std::string_view title, const std::vector<std::string>& items) {
    if (!items.empty()) body.Add("h2", title).Add("ul", Items("li", items));
  };
  add_list("What does not fit", ListMisfits(comparison, kMostPlotted));
  if (comparison.compared > 0) {
    body.Add("h2", "Total time") += Legend({"measured", "estimated", "borrowed", "interval"});
    body += TotalsPlot(comparison);
    body += TotalsTable(comparison);
    add_list("What the figures rest on", ListCaveats(comparison));
    body.Add("h2", "The problems that differ most, over all calls") += ProblemsPlot(comparison);
    body.Add("h2", "Problem by problem");
    body.Add("p",
             "Times are over all calls. Open a device. Click a title to sort, and a row for its key and its picks.",
             {{"class", "muted"}});
    for (const DeviceTotal& slower : std::span(comparison.devices).subspan(1)) body += Differences(comparison, slower);
  }
  return HtmlPage(absl::StrFormat("firstpick compare: %s", BaseName(comparison.log().path)), body);
}

}  // namespace firstpick::output
