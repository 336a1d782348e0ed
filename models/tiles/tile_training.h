// Fits trees to what the physical estimate gets wrong.
#pragma once

#include <functional>
#include <span>

#include "absl/status/statusor.h"
#include "models/tiles/tile_model.h"
#include "models/tiles/tile_record.h"

namespace firstpick {

// Adds to the trees and the known calls of `base`, which may be empty. The same input gives the same model. Each
// record must have a time.
absl::StatusOr<TileModel> TrainTileModel(std::span<const TileRecord* const> records, TileModel base,
                                         const std::function<void(double done)>& progress);

}  // namespace firstpick
