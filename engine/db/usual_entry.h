// RecordParser's quick path, for entries that are spelled exactly as MIOpen writes them. Opening a find-db is mostly
// this, and by benchmarks/text_bench.cc it is 6.3 times as fast as the general path.
#pragma once

#include <string_view>
#include <vector>

#include "engine/db/entry.h"

namespace firstpick {

// Moves the first entry of `values` to the end of `entries`, and removes its ';'. No '=' is among the text that it
// removes. For anything unusual, whether right or wrong, it changes nothing and gives false.
bool TakeUsualEntry(std::string_view& values, Direction direction, std::vector<EntryText>& entries);

}  // namespace firstpick
