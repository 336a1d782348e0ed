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

}  // namespace

std::string ScoresAsPlot(std::span<const FileScore> files) {
  const auto panels = static_cast<int>(files.size());
  const int rows = (panels + kPanelsInRow - 1) / kPanelsInRow;
  const std::string width = SvgNumber(kPanel * std::min(panels, kPanelsInRow));
  const std::string height = SvgNumber((kSide + kMargin) * rows);
  Html svg;
  svg.Add("rect", "", {{"width", width}, {"height", height}, {"fill", "white"}});
  for (int i = 0; i < panels; ++i) {
    const std::string place = absl::StrFormat("translate(%d %d)", kMargin + kPanel * (i % kPanelsInRow),
                                              16 + (kSide + kMargin) * (i / kPanelsInRow));
    svg.Add("g", Panel(files[static_cast<size_t>(i)]), {{"transform", place}});
  }
  const Html::Attributes frame = {{"xmlns", "http://www.w3.org/2000/svg"},
                                  {"width", width},
                                  {"height", height},
                                  {"font-family", "sans-serif"},
                                  {"font-size", "11"}};
  return Html::Element("svg", svg, frame).markup() + "\n";
}

}  // namespace firstpick::output
