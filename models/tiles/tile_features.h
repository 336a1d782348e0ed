// What the trees see of each configuration. No feature names a kernel or a parameter, so all serve any kernel.
#pragma once

#include <span>
#include <vector>

#include "models/serve/forest.h"
#include "models/tiles/tile_config.h"
#include "models/tiles/tile_cost.h"

namespace firstpick {

struct TileRow {
  TileCost cost;
  models::Features features = {};
};

// Some features compare a configuration with the rivals that look fastest.
std::vector<TileRow> RowsOf(std::span<const TileConfig> configs, const TileDevice& device);

// The logarithm of the milliseconds.
double ModelledLogTime(std::span<const models::TreeBlock> forest, const TileRow& row);

}  // namespace firstpick
