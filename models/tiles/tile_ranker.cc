#include "models/tiles/tile_ranker.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/base/status.h"
#include "models/tiles/tile_features.h"

namespace firstpick {
namespace {

// The spread grows with the logarithm of the time over the best one.
constexpr double kLeastSpread = 0.16;
constexpr double kSpreadPerGap = 0.35;
constexpr double kMostSpread = 0.8;
// However near the record, the kernel's source or the compiler may have changed since.
constexpr double kLeastRecordSpread = 0.08;

// A record's weight falls by e over this many doublings.
constexpr double kRecordReach = 8;
constexpr double kFarthestRecord = 8;

// Nine in ten of those that seem to need too much shared memory do, and each would waste a compilation.
constexpr double kOverflowPenalty = 0.4;
// Of wanted registers over the most. Near the limit a kernel is seldom much faster, compiles slowly, and is now and
// then several times slower.
constexpr double kSafePressure = 0.75;
constexpr double kMostRiskyPressure = 1.1;
constexpr double kRiskPerPressure = 0.5;
// Dozens of spills cost little, and the fastest configuration may have them.
constexpr double kHarmlessSpills = 100;
constexpr double kSpillPenalty = 0.5;

std::string RejectionOf(const TileConfig& config, const TileCost& cost, const TileDevice& device) {
  if (device.max_threads > 0 && config.parameters.contains("num_warps") && cost.threads > device.max_threads) {
    return absl::StrFormat("it has %.0f threads, and the device allows %d", cost.threads, device.max_threads);
  }
  if (device.shared_bytes > 0 && config.Count("shared") > static_cast<double>(device.shared_bytes)) {
    return absl::StrFormat("it needs %.0f bytes of shared memory, and the device has %d", config.Count("shared"),
                           device.shared_bytes);
  }
  return "";
}

// What is added to the logarithm of one configuration's time, given its rivals that have been compiled.
double PenaltyOf(size_t place, std::span<const TileConfig> configs, std::span<const TileRow> rows,
                 const TileDevice& device) {
  const TileCost& cost = rows[place].cost;
  const auto most_shared = static_cast<double>(device.shared_bytes);
  const auto pressure = [](const TileCost& of) { return of.wanted_registers / of.most_registers; };
  double spills = configs[place].Count("spills");
  double risk = 0;
  bool overflows = false;
  if (!configs[place].counts.contains("shared")) {
    risk = kRiskPerPressure * std::clamp(pressure(cost) - kSafePressure, 0.0, kMostRiskyPressure - kSafePressure);
    overflows = cost.shared_bytes > most_shared;
    for (size_t i = 0; i < configs.size(); ++i) {
      // The estimate of the registers is taken to be off by the same factor here.
      const double seen = configs[i].Count("spills");
      const double factor = (1 + seen / rows[i].cost.most_registers) / pressure(rows[i].cost);
      spills = std::max(spills, std::min(seen, factor * cost.wanted_registers - cost.most_registers));
      overflows |= cost.shared_bytes >= rows[i].cost.shared_bytes && configs[i].Count("shared") > most_shared;
    }
  }
  const double surprise = (kHarmlessSpills + spills) / (kHarmlessSpills + cost.spills);
  return risk + kSpillPenalty * std::log(std::max(1.0, surprise)) + (overflows ? kOverflowPenalty : 0);
}

struct NearestCall {
  std::map<uint32_t, float> errors;
  double weight = 0;
};

NearestCall FindNearestCall(const TileModel& model, std::string_view kernel, const std::string& architecture,
                            const std::vector<float>& position) {
  NearestCall nearest;
  double least = kFarthestRecord;
  for (auto [known, end] = model.known_calls.equal_range(kernel); known != end; ++known) {
    const KnownCall& call = known->second;
    if (call.architecture != architecture || call.position.size() != position.size()) continue;
    double distance = 0;
    for (size_t i = 0; i < position.size(); ++i) distance += std::abs(position[i] - call.position[i]);
    // Of two records of one call, the later counts.
    if (distance <= least) {
      least = distance;
      nearest = {{call.errors.begin(), call.errors.end()}, std::exp(-distance / kRecordReach)};
    }
  }
  return nearest;
}

}  // namespace

absl::StatusOr<TileRanker> TileRanker::Create(const std::string& model_file) {
  FP_ASSIGN_OR_RETURN(TileModel model, LoadTileModel(model_file));
  return TileRanker(std::move(model));
}

std::vector<TileEstimate> TileRanker::Estimate(std::string_view kernel, std::span<const int64_t> sizes,
                                               const TileDevice& device, std::span<const TileConfig> configs) const {
  const std::vector<TileRow> rows = RowsOf(configs, device);
  const NearestCall nearest = FindNearestCall(model_, kernel, device.architecture, PositionOfCall(sizes, configs));
  std::vector<TileEstimate> estimates;
  double least_ms = HUGE_VAL;
  for (size_t i = 0; i < configs.size(); ++i) {
    const auto known = nearest.errors.find(KeyOfConfig(configs[i]));
    TileEstimate& estimate = estimates.emplace_back();
    estimate.from_record = known != nearest.errors.end();
    // A record has its spills in it.
    const double correction = std::lerp(PenaltyOf(i, configs, rows, device), estimate.from_record ? known->second : 0.0,
                                        estimate.from_record ? nearest.weight : 0.0);
    const double log_ms = ModelledLogTime(model_.forest, rows[i]) + correction;
    // Counts that make no sense still give a time.
    estimate.time_ms = std::exp(std::isnan(log_ms) ? 30 : std::clamp(log_ms, -30.0, 30.0));
    estimate.rejection = RejectionOf(configs[i], rows[i].cost, device);
    least_ms = std::min(least_ms, estimate.time_ms);
  }
  for (TileEstimate& estimate : estimates) {
    estimate.spread = std::min(kMostSpread, kLeastSpread + kSpreadPerGap * std::log(estimate.time_ms / least_ms));
    if (estimate.from_record) estimate.spread = std::lerp(estimate.spread, kLeastRecordSpread, nearest.weight / 2);
  }
  return estimates;
}

}  // namespace firstpick
