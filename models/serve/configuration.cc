#include "models/serve/configuration.h"

#include <algorithm>
#include <bit>

namespace firstpick::models {
namespace {

constexpr auto kParameterFeatureNames = std::to_array<std::string_view>(
    {"parameter_1", "parameter_2", "parameter_3", "parameter_4", "parameter_5", "parameter_6", "parameter_7",
     "parameter_8", "tile_fill", "tile_area", "tile_aspect", "waves", "wave_fill", "double_wave_fill", "sum_per_block",
     "busiest_unit_over_roofline"});
constexpr size_t kFirstFeature = kFeatureCount - kParameterFeatureNames.size();

// Each with the place of the term that it replaces.
constexpr auto kTerms = std::to_array<std::pair<size_t, std::string_view>>({{3, "tile_work"},
                                                                            {4, "tile_work_in_waves"},
                                                                            {6, "tile_traffic"},
                                                                            {7, "tile_traffic_in_waves"},
                                                                            {8, "serial_reduction"},
                                                                            {9, "launch_per_wave"},
                                                                            {13, "split_traffic"}});
constexpr float kLargestCostMs = 1e25F;

// std::ceil is a call unless the whole build assumes SSE4.
float Ceil(float value) {
  const auto whole = static_cast<float>(static_cast<int32_t>(std::min(value, 0x1p30F)));
  return std::max(value, whole < value ? whole + 1 : whole);
}

// `steps` to the octave, counted from 2^`from`.
uint8_t Log(float value, float steps, float from) {
  const float log = static_cast<float>(std::bit_cast<int32_t>(value)) * 0x1p-23F - 127;
  return static_cast<uint8_t>(std::clamp((log - from) * steps, 0.0F, 255.0F));
}

uint8_t Share(float part, float whole) { return static_cast<uint8_t>(255 * (part / whole)); }

}  // namespace

Description Configured(Description description, const Configuration& configuration) {
  const Product& p = description.product;
  const auto& [places, tile_m, tile_n, split] = configuration;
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
  for (size_t i = 0; i < terms.size(); ++i) description.terms[kTerms[i].first] = std::min(kLargestCostMs, terms[i]);

  const float roofline_ms =
      p.count * (2 * p.m * p.n * p.k * p.operation_ms + (p.m + p.n) * p.k * p.element_ms) + 0.005F;
  const std::array features = {Log(p.m * p.n * p.count / (tiles * area), 42, -6),
                               Log(area, 12, 0),
                               Log(tile_m / tile_n, 16, -8),
                               Log(waves, 12, -8),
                               Share(waves, whole_waves),
                               Share(waves / 2, Ceil(waves / 2)),
                               Log(depth, 12, 0),
                               Log(whole_waves * work_ms / roofline_ms, 16, -8)};
  std::ranges::copy(features, std::ranges::copy(places, description.features.begin() + kFirstFeature).out);
  return description;
}

std::string_view ConfiguredFeatureName(size_t feature) {
  return feature < kFirstFeature ? FeatureNames()[feature] : kParameterFeatureNames[feature - kFirstFeature];
}

std::string_view ConfiguredTermName(size_t term) {
  const auto* const own = std::ranges::find(kTerms, term, [](const auto& each) { return each.first; });
  return own != kTerms.end() ? own->second : TermNames()[term];
}

}  // namespace firstpick::models
