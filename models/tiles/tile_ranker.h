// Ranks the configurations of a tiled kernel with no compilation and no timing. docs/triton-model.md has the method.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "models/tiles/tile_config.h"
#include "models/tiles/tile_model.h"

namespace firstpick {

// A compiled pick that looks this much slower than another is worth one more compilation.
inline constexpr double kWorthAnotherCompilation = 1.3;

struct TileEstimate {
  double time_ms = 0;
  double spread = 0;      // the standard deviation of the time's logarithm, beside the rivals'
  std::string rejection;  // why it surely cannot fit the device
  bool from_record = false;
};

class TileRanker {
 public:
  // With no file, the model is the built-in one.
  static absl::StatusOr<TileRanker> Create(const std::string& model_file);
  explicit TileRanker(TileModel model) : model_(std::move(model)) {}

  // `kernel` is "module.name", and `sizes` are the integers among the values of the autotuner's key. What a
  // compilation has shown of one configuration also counts against those that need as much.
  std::vector<TileEstimate> Estimate(std::string_view kernel, std::span<const int64_t> sizes, const TileDevice& device,
                                     std::span<const TileConfig> configs) const;

 private:
  TileModel model_;
};

}  // namespace firstpick
