#include "models/tiles/tile_cost.h"

#include <algorithm>
#include <cmath>

namespace firstpick {
namespace {

constexpr double kCyclesPerMs = 1.75e6;
constexpr double kLaunchCycles = 7000;
constexpr double kStartCycles = 125;  // of a program
constexpr double kLoadCycles = 700;
constexpr double kReductionCycles = 125;
constexpr double kSectorBytes = 32;

// For one unit, in one cycle.
constexpr double kInstructionRate = 64;
constexpr double kFlopRate = 3500;  // on 16-bit operands
constexpr double kSharedByteRate = 120;
constexpr double kL2ByteRate = 116;
constexpr double kMemoryByteRate = 18;

constexpr double kRegistersPerLane = 2048;  // of a unit
constexpr double kThreadsPerUnit = 2048;
constexpr double kProgramsPerUnit = 32;
// The devices that multiply straight from shared memory are those that have this much.
constexpr int64_t kLargeSharedBytes = 200 << 10;

void ShapeProducts(const TileConfig& config, const TileDevice& device, double warps, TileCost& cost) {
  const double m = config.Count("dot_m"), n = config.Count("dot_n");
  cost.has_exact_products = config.Count("exact_flops") > config.Count("dot_flops");
  cost.has_wide_products =
      m >= 64 && warps >= 4 && !cost.has_exact_products && device.shared_bytes >= kLargeSharedBytes;
  // A product that feeds another is cut among warps by its rows alone.
  const double parts = !cost.has_wide_products ? m * n / 128 : config.Count("chained_dots") > 0 ? m / 16 : m * n / 256;
  if (config.Count("dots") > 0) cost.repeats = warps / std::clamp(parts, 1.0, warps);
  // Only 16-bit operands can be transposed as they are read.
  cost.staged_bytes = config.Count("computed_right_bytes") +
                      (config.Count("dot_item_bytes") == 2 ? 0 : config.Count("crosswise_operand_bytes"));
}

void FindNeeds(const TileConfig& config, double warp_size, TileCost& cost) {
  // The compiler works through other tiles a piece at a time, but must keep all of these.
  const double surely_kept = std::max(config.Count("held_bytes"), 4 * config.Count("accumulator_elements"));
  const double kept = surely_kept + 0.2 * std::max(config.Count("whole_bytes") - surely_kept, 0.0);
  const double operand_share = cost.has_wide_products ? 0 : cost.has_exact_products ? 4 : 0.11;
  const double bytes = kept + 0.4 * std::max(config.Count("live_bytes") - kept, 0.0) +
                       0.09 * config.Count("live_address_bytes") + operand_share * config.Count("live_operand_bytes") +
                       1.25 * cost.staged_bytes / std::max(1.0, config.Count("dots")) +
                       8 * config.Count("trip_accesses");
  cost.wanted_registers = 20 + bytes / 4 / cost.threads;
  cost.most_registers = std::min(8 * warp_size - 1, kRegistersPerLane * warp_size / cost.threads);
  if (const double asked = config.Parameter("maxnreg", 0); asked > 0) {
    cost.most_registers = std::min(cost.most_registers, asked);
  }
  // The estimate is rough, so some spills are expected before it reaches the limit.
  const double doubt = 0.08 * cost.most_registers, excess = cost.wanted_registers - cost.most_registers;
  cost.spills = std::max(excess, 0.0) + doubt * std::log1p(std::exp(-std::abs(excess) / doubt));

  const double buffers = cost.has_wide_products ? cost.stages : std::max(cost.stages - 1, 1.0);
  cost.shared_bytes = std::max({config.Count("pipelined_bytes") * buffers, config.Count("live_operand_bytes"),
                                config.Count("largest_operand_bytes")});
}

double ResidentPrograms(const TileCost& cost, double warp_size, double shared_bytes) {
  constexpr double kReservedBytes = 1024;
  const double registers = std::ceil(std::min(cost.wanted_registers, cost.most_registers) / 8) * 8;
  return std::max(1.0, std::floor(std::min({kProgramsPerUnit, kThreadsPerUnit / cost.threads,
                                            kRegistersPerLane * warp_size / (cost.threads * registers),
                                            (shared_bytes + kReservedBytes) / (cost.shared_bytes + kReservedBytes)})));
}

// Of all the threads of a program.
double InstructionsOf(const TileConfig& config, double warps, double spill_cost, const TileCost& cost) {
  const auto count = [&](const char* name) { return config.Count(name); };
  const double elements = count("simple_elements") + 0.2 * count("index_elements") + 3.2 * count("slow_elements") +
                          count("reduction_elements") + 19 * count("scan_elements") + count("exact_flops") / 2;
  const double moves = 7.7 * count("accesses") + cost.staged_bytes + 2 * count("transposed_elements");
  // A row lies within few warps, but a column has a part in each, and those meet in shared memory.
  const double exchanges = 4.3 * count("reduced_rows") * std::min(count("reduced_length") / 8, cost.threads) +
                           85 * count("reduced_columns") * (std::clamp(count("column_length"), 1.0, warps) - 1);
  // A thread executes each operation, however small the tile.
  const double overhead = cost.threads * (0.75 * count("tile_operations") + count("scalar_operations"));
  return elements + moves + exchanges + overhead + spill_cost;
}

void CountCycles(const TileConfig& config, double warps, double units, TileCost& cost) {
  const auto count = [&](const char* name) { return config.Count(name); };
  // In instructions, and as much again in bytes.
  const double spill_cost = 14 * cost.spills * std::max(1.0, count("trips")) * cost.threads;
  cost.instructions = InstructionsOf(config, warps, spill_cost, cost);
  const double flop_rate = kFlopRate * (cost.has_wide_products ? 1 : 0.65);
  const double products = count("dot_flops") * count("dot_item_bytes") / 2 / flop_rate * cost.repeats;
  const double rereads = cost.has_wide_products ? 1 + 0.3 * (count("dot_m") / 64 - 1) : 1 + std::sqrt(warps) / 2;
  const double l2_bytes =
      kSectorBytes * (count("sectors") + 0.8 * count("stored_sectors")) + 40 * count("atomic_bytes") + spill_cost;
  const double hidden = cost.is_pipelined ? std::min(count("round_trips"), count("trips")) * (1 - 1 / cost.stages) : 0;
  const double serial = kLoadCycles * (count("round_trips") - hidden + 0.5) + 1.5 * cost.instructions / cost.threads +
                        kReductionCycles * (count("reductions") + count("scans")) * (1 + std::log2(warps) / 2) +
                        products * std::max(1.0, 4 / warps);

  // The busiest unit sets the time.
  const double load = std::ceil(cost.programs_per_unit);
  cost.cycles[TileCost::kArithmetic] = load * cost.instructions / kInstructionRate;
  cost.cycles[TileCost::kProducts] = load * products;
  cost.cycles[TileCost::kShared] = load * count("operand_bytes") * rereads / kSharedByteRate;
  cost.cycles[TileCost::kL2] = load * l2_bytes / kL2ByteRate;
  cost.cycles[TileCost::kL1] = load * count("lines");
  cost.cycles[TileCost::kMemory] = count("footprint_bytes") / units / kMemoryByteRate;
  cost.cycles[TileCost::kSerial] = serial * std::ceil(load / cost.resident_programs);
  cost.cycles[TileCost::kStarts] = load * kStartCycles;
  cost.cycles[TileCost::kContention] =
      count("atomic_bytes") * count("programs") / std::max(1.0, count("atomic_footprint_bytes"));
}

}  // namespace

TileCost CostOf(const TileConfig& config, const TileDevice& device) {
  const double warp_size = std::max(1, device.warp_size), units = std::max(1, device.units);
  const double warps = std::clamp(config.Parameter("num_warps", 4), 1.0, 1024.0);
  TileCost cost;
  cost.threads = warps * warp_size;
  const double loop_stages = config.Count("loop_stages");
  cost.stages = std::clamp(loop_stages > 0 ? loop_stages : config.Parameter("num_stages", 3), 1.0, 1024.0);
  cost.is_pipelined = config.Count("pipelined_bytes") > 0 && cost.stages > 1;
  ShapeProducts(config, device, warps, cost);
  FindNeeds(config, warp_size, cost);
  cost.programs_per_unit = std::max(1.0, config.Count("programs")) / units;
  cost.resident_programs = ResidentPrograms(cost, warp_size, static_cast<double>(device.shared_bytes));
  CountCycles(config, warps, units, cost);
  // The limits overlap, but not wholly.
  double squares = 0;
  for (const double cycles : cost.cycles) squares += cycles * cycles;
  cost.total_cycles = std::sqrt(squares) + kLaunchCycles;
  cost.time_ms = cost.total_cycles / kCyclesPerMs;
  return cost;
}

}  // namespace firstpick
