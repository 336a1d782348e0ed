#include "models/tiles/tile_features.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace firstpick {
namespace {

constexpr size_t kComparedCount = 11;
constexpr size_t kOwnCount = models::kFeatureCount - kComparedCount - 1;

// Eight steps to a doubling, from 1/16 on.
double Steps(double amount) { return 8 * std::log2(1 + 16 * amount); }

uint8_t AsByte(double steps) { return steps > 0 ? static_cast<uint8_t>(std::lround(std::min(steps, 255.0))) : 0; }

double Concurrent(const TileCost& cost) { return std::min(cost.resident_programs, std::ceil(cost.programs_per_unit)); }

std::array<double, kOwnCount> OwnAmounts(const TileConfig& config, const TileDevice& device, const TileCost& cost) {
  const auto count = [&](const char* name) { return config.Count(name); };
  const auto per_thread = [&](const char* name) { return count(name) / cost.threads; };
  const auto share = [&](TileCost::Limit limit) { return 16 * cost.cycles[limit] / cost.total_cycles; };
  const double moved = count("load_bytes") + count("store_bytes") + count("atomic_bytes") + 1;
  const double waves = cost.programs_per_unit / cost.resident_programs, dots = std::max(1.0, count("dots"));
  // clang-format off
  return std::to_array<double>({
      share(TileCost::kArithmetic), share(TileCost::kProducts), share(TileCost::kShared), share(TileCost::kL2),
      share(TileCost::kL1), share(TileCost::kMemory), share(TileCost::kSerial), share(TileCost::kStarts),
      share(TileCost::kContention), cost.total_cycles,

      cost.threads, cost.stages, cost.spills, std::min(cost.wanted_registers, cost.most_registers),
      8 * cost.wanted_registers / cost.most_registers,
      1024 * cost.shared_bytes / static_cast<double>(std::max(device.shared_bytes, int64_t{1})),

      cost.resident_programs, cost.programs_per_unit, Concurrent(cost) * cost.threads,
      std::exp2(4 * cost.programs_per_unit / std::ceil(cost.programs_per_unit)), std::exp2(4 * waves / std::ceil(waves)),

      cost.has_wide_products ? 1.0 : 0, cost.has_exact_products ? 1.0 : 0, cost.is_pipelined ? 1.0 : 0, cost.repeats,
      cost.staged_bytes / dots / cost.threads, count("crosswise_operand_bytes") / dots / cost.threads,
      count("dot_m"), count("dot_n"), count("dot_k"), count("dot_item_bytes"), 32 * per_thread("dot_m"),
      count("code_dots"), count("chained_dots"), per_thread("accumulator_elements"), per_thread("computed_left_bytes"),

      per_thread("live_bytes"), per_thread("held_bytes"), per_thread("live_address_bytes"),
      per_thread("live_operand_bytes"), per_thread("largest_tile_bytes"), per_thread("whole_bytes"),

      cost.instructions / cost.threads, per_thread("code_elements"), per_thread("slow_elements"),
      per_thread("transposed_elements"), per_thread("scan_elements"), per_thread("reduced_rows"), count("reductions"),
      per_thread("reduced_columns"), count("reduced_length"), count("reduces_along"), count("main_trips"), count("round_trips"),

      moved, moved / cost.threads, per_thread("access_elements"), per_thread("accesses"), per_thread("trip_bytes"),
      per_thread("trip_accesses"), count("run_bytes"), count("access_bytes"), count("padded_bytes") / moved,
      32 * (count("sectors") + count("stored_sectors")) / moved,
      moved * count("programs") / (count("footprint_bytes") + 1), 16 * count("atomic_bytes") / moved,
      16 * count("store_bytes") / moved, count("bulk_bytes") / moved,
  });
  // clang-format on
}

std::array<double, kComparedCount> ComparedAmounts(const TileConfig& config, const TileCost& cost) {
  return {cost.threads,
          cost.programs_per_unit,
          cost.stages,
          cost.wanted_registers,
          cost.shared_bytes,
          Concurrent(cost) * cost.threads,
          cost.instructions * cost.programs_per_unit,
          cost.cycles[TileCost::kL2],
          cost.cycles[TileCost::kSerial],
          config.Count("largest_tile_bytes") / cost.threads,
          config.Count("run_bytes")};
}

}  // namespace

std::vector<TileRow> RowsOf(std::span<const TileConfig> configs, const TileDevice& device) {
  std::vector<TileRow> rows;
  std::vector<std::array<double, kComparedCount>> compared;
  double least_ms = HUGE_VAL;
  for (const TileConfig& config : configs) {
    TileRow& row = rows.emplace_back(CostOf(config, device));
    std::ranges::transform(OwnAmounts(config, device, row.cost), row.features.begin(),
                           [](double amount) { return AsByte(Steps(amount)); });
    for (double& amount : compared.emplace_back(ComparedAmounts(config, row.cost))) amount = Steps(amount);
    least_ms = std::min(least_ms, row.cost.time_ms);
  }
  std::array<double, kComparedCount> usual = {};
  double weights = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    const double weight = std::pow(least_ms / rows[i].cost.time_ms, 6);
    for (size_t j = 0; j < kComparedCount; ++j) usual[j] += weight * compared[i][j];
    weights += weight;
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < kComparedCount; ++j) {
      rows[i].features[kOwnCount + j] = AsByte(128 + compared[i][j] - usual[j] / weights);
    }
    rows[i].features.back() = AsByte(Steps(4 * std::log2(rows[i].cost.time_ms / least_ms)));
  }
  return rows;
}

double ModelledLogTime(std::span<const models::TreeBlock> forest, const TileRow& row) {
  return std::log(row.cost.time_ms) + models::EvaluatePortably(forest, row.features);
}

}  // namespace firstpick
