// Time against workspace, as an SVG with logarithmic axes and a column of its own for no workspace.
#pragma once

#include <span>
#include <string>

#include "engine/problem/solution.h"
#include "output/html.h"

namespace firstpick::output {

struct ChartPoint {
  const Solution* solution = nullptr;
  std::string label;   // shown on hovering
  std::string colour;  // a class of page.css
  double weight = 0;   // from 0 to 1; a heavier dot is larger
  std::string link = {};
};

// Empty if there are no points.
Html WorkspaceChart(std::span<const ChartPoint> points);

}  // namespace firstpick::output
