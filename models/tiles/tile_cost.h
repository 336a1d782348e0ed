// A physical estimate of one configuration: what a program needs, how many share a unit, and what then limits them.
//
// The constants were fitted to an H200. Other devices differ here in their units, warp size and shared memory.
#pragma once

#include <array>
#include <cstdint>

#include "models/tiles/tile_config.h"

namespace firstpick {

struct TileCost {
  // What may limit the time. kSerial is one program's own chain of waits, which only its neighbours can hide.
  enum Limit : uint8_t { kArithmetic, kProducts, kShared, kL2, kL1, kMemory, kSerial, kStarts, kContention, kLimits };

  double threads = 0;
  double stages = 0;
  bool has_exact_products = false;  // which the matrix units cannot do
  bool has_wide_products = false;   // by groups of four warps, straight from shared memory
  bool is_pipelined = false;
  double repeats = 1;       // of each product, by warps that have no part of their own
  double staged_bytes = 0;  // of operands that pass through registers on their way to shared memory

  double wanted_registers = 0;  // by each thread
  double most_registers = 0;
  double spills = 0;
  double shared_bytes = 0;

  double programs_per_unit = 0;
  double resident_programs = 0;  // that fit a unit at once
  double instructions = 0;       // of all the threads of a program

  std::array<double, kLimits> cycles = {};
  double total_cycles = 0;
  double time_ms = 0;
};

TileCost CostOf(const TileConfig& config, const TileDevice& device);

}  // namespace firstpick
