// How one model serves every configuration of a solver: each shows it the problem in its own way.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/serve/features.h"
#include "models/serve/forest_rows.h"

namespace firstpick::models {

inline constexpr size_t kMostParameters = 8;  // that the trees see
inline constexpr float kLargestConfiguredSize = 4096;

struct Configuration {
  std::array<uint8_t, kMostParameters> places{};  // of each parameter's value among that parameter's values
  Tiling tiling = {.m = 64, .n = 64};             // what training found the parameters to mean
};

// Replaces the last features, and the cost terms that assume a tile, by those of the configuration.
Description Configured(Description description, const Configuration& configuration);

// Up to kMostRows configurations, side by side.
class ConfigurationRows {
 public:
  struct Described {
    FeatureRows features;
    ByRow<float> cost_ms;
  };

  void Add(const Configuration& configuration);
  // What Configured gives for each, with its cost terms weighed and added up.
  Described Configure(const Description& description, const Terms& weights) const;

 private:
  FeatureRows features_;
  ByRow<float> tile_m_{}, tile_n_{}, split_{};
};

// The names of a configured description's parts.
std::string_view ConfiguredFeatureName(size_t feature);
std::string_view ConfiguredTermName(size_t term);

}  // namespace firstpick::models
