#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "output/html.h"
#include "output/scores.h"

namespace firstpick::output {
namespace {

using workflows::FileScore;

// Both axes run from 1 us to 100 s. Lengths are in the SVG's own units.
constexpr int kLeastPowerOfMs = -3;
constexpr auto kTicks = std::to_array<std::string_view>({"1 us", "100 us", "10 ms", "1 s", "100 s"});
constexpr int kDecades = 2 * (kTicks.size() - 1);
constexpr int kCellsPerDecade = 10;
constexpr int kCell = 3;
constexpr int kSide = kDecades * kCellsPerDecade * kCell;
constexpr int kMargin = 56;
constexpr int kPanel = kSide + kMargin + 24;
constexpr int kPanelsInRow = 3;
constexpr auto kShades = std::to_array<const char*>({"#c6dbef", "#9ecae1", "#4292c6", "#08519c", "#041a38"});

int CellOf(float time_ms) {
  const double cell = (std::log10(time_ms) - kLeastPowerOfMs) * kCellsPerDecade;
  return static_cast<int>(std::clamp(cell, 0.0, kDecades * kCellsPerDecade - 1.0));
}

void AddCells(Html& svg, std::span<const TimePair> times) {
  std::map<std::pair<int, int>, int64_t> counts;
  int64_t most = 0;
  for (const TimePair& time : times) {
    most = std::max(most, ++counts[{CellOf(time.measured_ms), CellOf(time.predicted_ms)}]);
  }
  std::array<std::string, kShades.size()> paths;
  for (const auto& [cell, count] : counts) {
    const double darkness = std::log(static_cast<double>(count)) / std::log(static_cast<double>(most + 1));
    absl::StrAppendFormat(&paths[static_cast<size_t>(darkness * kShades.size())], "M%d %dh%d", cell.first * kCell,
                          kSide - cell.second * kCell - kCell / 2, kCell);
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    svg.Add("path", "", {{"d", paths[i]}, {"stroke", kShades[i]}, {"stroke-width", SvgNumber(kCell)}});
  }
}

Html Panel(const FileScore& file) {
  Html svg;
  AddCells(svg, file.score.times);
  svg.Add("path", "",
          {{"d", absl::StrFormat("M0 0V%1$dH%1$dM0 %1$dL%1$d 0", kSide)},
           {"fill", "none"},
           {"stroke", "#999"},
           {"stroke-width", "0.6"}});
  for (size_t i = 0; i < kTicks.size(); ++i) {
    const int place = static_cast<int>(2 * i) * kCellsPerDecade * kCell;
    AddSvgLabel(svg, kTicks[i], place, kSide + 14, "middle");
    AddSvgLabel(svg, kTicks[i], -4, kSide - place, "end");
  }
  AddSvgLabel(svg, absl::StrFormat("%s, MIOpen %s", file.device, file.version), 8, 10, "start");
  AddSvgLabel(svg, Counted(std::ssize(file.score.times), "entry", "entries"), 8, 24, "start");
  AddSvgLabel(svg, "measured", kSide / 2.0, kSide + 30, "middle");
  svg.Add("text", "predicted",
          {{"transform", absl::StrFormat("translate(-44 %d) rotate(-90)", kSide / 2)}, {"text-anchor", "middle"}});
  return svg;
}

std::string Framed(const Html& content, int width, int height) {
  Html svg;
  svg.Add("rect", "", {{"width", SvgNumber(width)}, {"height", SvgNumber(height)}, {"fill", "white"}});
  svg += content;
  const Html::Attributes frame = {{"xmlns", "http://www.w3.org/2000/svg"},
                                  {"width", SvgNumber(width)},
                                  {"height", SvgNumber(height)},
                                  {"font-family", "sans-serif"},
                                  {"font-size", "11"}};
  return Html::Element("svg", svg, frame).markup() + "\n";
}

}  // namespace

std::string CurvesAsPlot(std::span<const FileScore> files) {
  constexpr auto kColours = std::to_array<const char*>({"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555"});
  constexpr int kDecade = 100;
  constexpr int kWidth = 4 * kDecade;
  constexpr int kTop = 16;
  double worst = 1.05;
  for (const FileScore& file : files) worst = std::max(worst, file.score.Regret().value_or(1));
  const double step = std::ceil((worst - 1) / 0.3) * 0.05;
  const double range = std::ceil((worst - 1) / step) * step;
  // No records at all stand where ten would.
  const auto x_of = [](int64_t records) {
    return kMargin + kDecade * (std::log10(std::max<int64_t>(records, 10)) - 1);
  };
  const auto y_of = [&](double regret) { return kTop + kSide * (1 - (regret - 1) / range); };

  Html svg;
  for (int line = 0; line * step < range + step / 2; ++line) {
    const double regret = 1 + line * step;
    svg.Add("path", "", {{"d", absl::StrFormat("M%d %.1fh%d", kMargin, y_of(regret), kWidth)}, {"stroke", "#ddd"}});
    AddSvgLabel(svg, absl::StrFormat("%.2f", regret), kMargin - 4, y_of(regret) + 4, "end");
  }
  for (const int64_t records : {0, 100, 1000, 10'000, 100'000}) {
    AddSvgLabel(svg, GroupDigits(records), x_of(records), kTop + kSide + 16, "middle");
  }
  AddSvgLabel(svg, "records learned", kMargin + kWidth / 2.0, kTop + kSide + 32, "middle");
  svg.Add(
      "text", "regret",
      {{"transform", absl::StrFormat("translate(14 %d) rotate(-90)", kTop + kSide / 2)}, {"text-anchor", "middle"}});
  for (size_t i = 0; i < files.size(); ++i) {
    std::string path = absl::StrFormat("M%.1f %.1f", x_of(0), y_of(files[i].score.Regret().value_or(1)));
    for (const FileScore::Group& group : files[i].groups) {
      if (group.learned == 0) continue;
      absl::StrAppendFormat(&path, "L%.1f %.1f", x_of(group.learned), y_of(group.score.Regret().value_or(1)));
    }
    const int legend = kTop + 16 * static_cast<int>(i);
    absl::StrAppendFormat(&path, "M%d %dh16", kMargin + kWidth + 12, legend);
    svg.Add("path", "",
            {{"d", path}, {"fill", "none"}, {"stroke", kColours[i % kColours.size()]}, {"stroke-width", "2"}});
    AddSvgLabel(svg, files[i].device, kMargin + kWidth + 32, legend + 4, "start");
  }
  return Framed(svg, kWidth + 3 * kMargin, kSide + kMargin);
}

std::string ScoresAsPlot(std::span<const FileScore> files) {
  const auto panels = static_cast<int>(files.size());
  const int rows = (panels + kPanelsInRow - 1) / kPanelsInRow;
  Html svg;
  for (int i = 0; i < panels; ++i) {
    const std::string place = absl::StrFormat("translate(%d %d)", kMargin + kPanel * (i % kPanelsInRow),
                                              16 + (kSide + kMargin) * (i / kPanelsInRow));
    svg.Add("g", Panel(files[static_cast<size_t>(i)]), {{"transform", place}});
  }
  return Framed(svg, kPanel * std::min(panels, kPanelsInRow), (kSide + kMargin) * rows);
}

}  // namespace firstpick::output
