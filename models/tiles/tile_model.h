// What is learned about tiled kernels, and its file.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "models/serve/forest.h"
#include "models/tiles/tile_config.h"

namespace firstpick {

// One measured call of a kernel. It keeps the model's errors, and not the times, so that it serves other sizes too.
struct KnownCall {
  std::string architecture;
  std::vector<float> position;
  // By KeyOfConfig: the logarithm of the measured time over the modelled one.
  std::vector<std::pair<uint32_t, float>> errors;
};

struct TileModel {
  // Adds to the logarithm of a TileCost's time.
  std::vector<models::TreeBlock> forest;
  std::multimap<std::string, KnownCall, std::less<>> known_calls;  // by kernel
};

uint32_t KeyOfConfig(const TileConfig& config);
// Calls are alike if these numbers are: a difference of 1 is a doubling of a size, or of the data.
std::vector<float> PositionOfCall(std::span<const int64_t> sizes, std::span<const TileConfig> configs);

std::string SerializeTileModel(const TileModel& model);
absl::StatusOr<TileModel> ParseTileModel(std::string_view bytes);
// The built-in one if `path` is empty.
absl::StatusOr<TileModel> LoadTileModel(const std::string& path);

}  // namespace firstpick
