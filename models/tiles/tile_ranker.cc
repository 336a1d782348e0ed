#include "models/tiles/tile_ranker.h"

#include <algorithm>
#include <cmath>

#include "engine/base/status.h"

namespace firstpick {

absl::StatusOr<TileRanker> TileRanker::Create(const std::string& model_file) {
  if (!model_file.empty()) return BadInput("%s is not a model of tiled kernels", model_file);
  return TileRanker();
}

std::vector<TileEstimate> TileRanker::Estimate(std::string_view /*kernel*/, std::span<const int64_t> /*sizes*/,
                                               const TileDevice& device, std::span<const TileConfig> configs) const {
  std::vector<TileEstimate> estimates;
  for (const TileConfig& config : configs) {
    const auto count = [&](const char* name) { return config.counts.contains(name) ? config.counts.at(name) : 0; };
    const double warps = config.parameters.contains("num_warps") ? config.parameters.at("num_warps") : 4;
    const double threads = std::max(1.0, warps * device.warp_size);
    const double programs_per_unit = std::ceil(std::max(1.0, count("programs")) / std::max(1, device.units));
    const double spilling = std::max({1.0, count("live_bytes") / threads / 800, count("spills") / 32});
    const double cycles = (count("load_bytes") + count("store_bytes")) / 32 + count("dot_flops") / 4096 + 500;
    TileEstimate& estimate = estimates.emplace_back();
    estimate.time_ms = programs_per_unit * cycles * spilling / 1.7e6;
    estimate.spread = 0.5;
    if (device.max_threads > 0 && threads > device.max_threads) {
      estimate.rejection = absl::StrFormat("it has %g threads, and the device allows %d", threads, device.max_threads);
    }
  }
  return estimates;
}

}  // namespace firstpick
