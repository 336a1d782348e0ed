#include "output/workspace_chart.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"

namespace firstpick::output {
namespace {

// In the SVG's own units.
constexpr double kWidth = 1100;
constexpr double kHeight = 230;
constexpr double kLeft = 70;
constexpr double kNoWorkspace = 110;

// It spans whole powers of its base.
class LogAxis {
 public:
  LogAxis(double base, double from, double to) : base_(base), from_(from), to_(to) {}

  void Include(double value) {
    lowest_ = std::min(lowest_, static_cast<int>(std::floor(PowerOf(value))));
    highest_ = std::max(highest_, static_cast<int>(std::floor(PowerOf(value))) + 1);
  }

  double Place(double value) const { return from_ + (to_ - from_) * (PowerOf(value) - lowest_) / (highest_ - lowest_); }

  std::vector<double> Ticks() const {
    std::vector<double> ticks;
    for (int power = lowest_; power <= highest_; ++power) ticks.push_back(std::pow(base_, power));
    return ticks;
  }

 private:
  double PowerOf(double value) const { return std::log2(value) / std::log2(base_); }

  double base_;
  double from_;
  double to_;
  int lowest_ = INT_MAX;
  int highest_ = INT_MIN;
};

void AddLine(Html& svg, double x1, double y1, double x2, double y2) {
  svg.Add("line", "", {{"x1", SvgNumber(x1)}, {"y1", SvgNumber(y1)}, {"x2", SvgNumber(x2)}, {"y2", SvgNumber(y2)}});
}

}  // namespace

Html WorkspaceChart(std::span<const ChartPoint> points) {
  if (points.empty()) return {};
  constexpr double kTop = 16;
  constexpr double kBottom = kHeight - 28;
  LogAxis bytes(4, 2 * kNoWorkspace, kWidth - 40);
  LogAxis time(10, kBottom, kTop);
  for (const ChartPoint& point : points) {
    time.Include(point.solution->time_ms);
    if (point.solution->workspace_bytes > 0) bytes.Include(static_cast<double>(point.solution->workspace_bytes));
  }

  Html svg;
  for (const double tick : time.Ticks()) {
    AddLine(svg, kLeft, time.Place(tick), kWidth, time.Place(tick));
    AddSvgLabel(svg, FormatMilliseconds(tick), kLeft - 8, time.Place(tick) + 4, "end");
  }
  AddSvgLabel(svg, "no workspace", kNoWorkspace, kHeight - 6, "middle");
  for (const double tick : bytes.Ticks()) {
    if (tick >= 0x1p63) break;
    AddLine(svg, bytes.Place(tick), kTop, bytes.Place(tick), kBottom);
    AddSvgLabel(svg, FormatBytes(static_cast<int64_t>(tick)), bytes.Place(tick), kHeight - 6, "middle");
  }
  for (const ChartPoint& point : points) {
    const Solution& solution = *point.solution;
    const double x =
        solution.workspace_bytes > 0 ? bytes.Place(static_cast<double>(solution.workspace_bytes)) : kNoWorkspace;
    const std::string title = absl::StrFormat("%s: %s, %s", point.label, FormatMilliseconds(solution.time_ms),
                                              FormatBytes(solution.workspace_bytes));
    const Html dot = Html::Element("circle", Html::Element("title", title),
                                   {{"cx", SvgNumber(x)},
                                    {"cy", SvgNumber(time.Place(solution.time_ms))},
                                    {"r", SvgNumber(4.5 + 11 * std::sqrt(point.weight))},
                                    {"class", point.colour}});
    svg.Add("a", dot, {{"href", point.link}});
  }
  const Html chart = Html::Element(
      "svg", svg,
      {{"viewBox", absl::StrFormat("0 0 %g %g", kWidth, kHeight)}, {"aria-label", "Time against workspace"}});
  return Html::Element("div", chart, {{"class", "scrolls"}});
}

}  // namespace firstpick::output
