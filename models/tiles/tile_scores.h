// What each way of choosing a configuration loses, replayed over recorded times.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/tiles/tile_ranker.h"
#include "models/tiles/tile_record.h"

namespace firstpick {

enum TileChooser : uint8_t { kRandom, kAuthorsFirst, kFirstPick, kAfterCompiling, kAfterThird, kTileChoosers };
inline constexpr std::array<std::string_view, kTileChoosers> kTileChooserNames = {
    "random", "authors_first", "first_pick", "after_compiling", "after_timing_a_third"};

struct TileOutcome {
  double best_ms = 0;
  std::array<double, kTileChoosers> chosen_ms = {};
  bool compiled_again = false;  // since the first pick could not run, or spilled
};

// With no shipped record. A configuration that cannot run gives way to the chooser's next. The record must have a time.
TileOutcome Replay(const TileRanker& ranker, const TileRecord& record);

struct TileScore {
  std::string library;
  int64_t kernels = 0;
  int64_t records = 0;
  // The summed time of the chosen configurations over that of the best.
  std::array<double, kTileChoosers> regrets = {};
  double compiled_again = 0;  // the share of the records
};

// One for each library, and then "all", in which each library counts the same, and "each kernel", in which each kernel
// does and each record is scored by itself.
std::vector<TileScore> ScoreByLibrary(std::span<const TileRecord> records, std::span<const TileOutcome> outcomes);

}  // namespace firstpick
