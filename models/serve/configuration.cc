#include "models/serve/configuration.h"

#include <algorithm>

#include "engine/base/widest_vectors.h"
#include "models/serve/rough_math.h"

namespace firstpick::models {
namespace {

constexpr auto kParameterFeatureNames = std::to_array<std::string_view>(
    {"parameter_1", "parameter_2", "parameter_3", "parameter_4", "parameter_5", "parameter_6", "parameter_7",
     "parameter_8", "tile_fill", "tile_area", "tile_aspect", "waves", "wave_fill", "double_wave_fill", "sum_per_block",
     "busiest_unit_over_roofline"});
static_assert(kSharedFeatures + kParameterFeatureNames.size() == kFeatureCount);

// Each with the place of the term that it replaces.
constexpr auto kTerms = std::to_array<std::pair<size_t, std::string_view>>({{3, "tile_work"},
                                                                            {4, "tile_work_in_waves"},
                                                                            {6, "tile_traffic"},
                                                                            {7, "tile_traffic_in_waves"},
                                                                            {8, "serial_reduction"},
                                                                            {9, "launch_per_wave"},
                                                                            {13, "split_traffic"}});
constexpr float kLargestCostMs = 1e25F;

// `steps` to the octave, counted from 2^`from`.
uint8_t Log(float value, float steps, float from) {
  return static_cast<uint8_t>(Clamp((RoughLog2(value) - from) * steps, 0, 255));
}

float AsFloat(int32_t size) { return static_cast<float>(size); }
uint8_t Share(float part, float whole) { return static_cast<uint8_t>(255 * (part / whole)); }

using TileFeatures = std::array<uint8_t, kParameterFeatureNames.size() - kMostParameters>;

// Replaces the terms that assume a tile. It has no loop or branch left once it is inlined.
[[gnu::always_inline]] inline TileFeatures ApplyTile(const Product& p, float tile_m, float tile_n, float split,
                                                     Terms& all_terms) {
  const float tiles = Ceil(p.m / tile_m) * Ceil(p.n / tile_n) * p.count;
  const float area = tile_m * tile_n;
  const float depth = p.k / split;
  const float waves = tiles * split / p.units;
  const float whole_waves = Ceil(waves);
  const float work_ms = 2 * area * depth * p.operation_ms * p.units;
  const float traffic_ms = (tile_m + tile_n) * depth * p.element_ms * p.units;
  const std::array<float, kTerms.size()> terms = {waves * work_ms,
                                                  whole_waves * work_ms,
                                                  waves * traffic_ms,
                                                  whole_waves * traffic_ms,
                                                  depth * 1e-5F,
                                                  whole_waves * 1e-3F,
                                                  split > 1 ? split * p.m * p.n * p.count * p.element_ms : 0};
#pragma GCC unroll 7
  for (size_t i = 0; i < terms.size(); ++i) all_terms[kTerms[i].first] = std::fmin(kLargestCostMs, terms[i]);

  const float roofline_ms =
      p.count * (2 * p.m * p.n * p.k * p.operation_ms + (p.m + p.n) * p.k * p.element_ms) + 0.005F;
  return {Log(p.m * p.n * p.count / (tiles * area), 42, -6),
          Log(area, 12, 0),
          Log(tile_m / tile_n, 16, -8),
          Log(waves, 12, -8),
          Share(waves, whole_waves),
          Share(waves / 2, Ceil(waves / 2)),
          Log(depth, 12, 0),
          Log(whole_waves * work_ms / roofline_ms, 16, -8)};
}

}  // namespace

Description Configured(Description description, const Configuration& configuration) {
  const auto& [places, tiling] = configuration;
  std::ranges::copy(
      ApplyTile(description.product, AsFloat(tiling.m), AsFloat(tiling.n), AsFloat(tiling.split), description.terms),
      std::ranges::copy(places, description.features.begin() + kSharedFeatures).out);
  return description;
}

void ConfigurationRows::Add(const Configuration& configuration) {
  const size_t row = features_.count++;
  for (size_t i = 0; i < kMostParameters; ++i) features_.columns[i][row] = configuration.places[i];
  tile_m_[row] = AsFloat(configuration.tiling.m);
  tile_n_[row] = AsFloat(configuration.tiling.n);
  split_[row] = AsFloat(configuration.tiling.split);
}

ConfigurationRows::Described ConfigurationRows::Configure(const Description& description, const Terms& weights) const {
  return WithWidestVectors([&](auto /*width*/) {
    // The compiler uses vectors only if it knows that no store changes an input, and each step has one width.
    const Product product = description.product;
    const Terms own_weights = weights;
    Terms terms = description.terms;
    std::array<ByRow<int32_t>, TileFeatures().size()> wide;
    ByRow<float> cost_ms{};
    for (size_t row = 0; row < features_.count; ++row) {
      const TileFeatures own = ApplyTile(product, tile_m_[row], tile_n_[row], split_[row], terms);
#pragma GCC unroll 8
      for (size_t i = 0; i < own.size(); ++i) wide[i][row] = own[i];
      cost_ms[row] = WeightedSum(own_weights, terms);
    }
    Described described{features_, cost_ms};
    described.features.shared = description.features;
    for (size_t i = 0; i < wide.size(); ++i) {
      std::ranges::transform(std::span(wide[i]).first(features_.count),
                             described.features.columns[kMostParameters + i].begin(),
                             [](int32_t value) { return static_cast<uint8_t>(value); });
    }
    return described;
  });
}

std::string_view ConfiguredFeatureName(size_t feature) {
  return feature < kSharedFeatures ? FeatureNames()[feature] : kParameterFeatureNames[feature - kSharedFeatures];
}

std::string_view ConfiguredTermName(size_t term) {
  const auto* const own = std::ranges::find(kTerms, term, [](const auto& each) { return each.first; });
  return own != kTerms.end() ? own->second : TermNames()[term];
}

}  // namespace firstpick::models
