// A quick path for entries that are spelled exactly as MIOpen writes them. Opening a find-db is mostly this.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/db/entry.h"

namespace firstpick {

// Removes the first entry and its ';' from `values`, and gives what ParseEntry would. For anything unusual, whether
// right or wrong, it gives nothing and leaves `values` as it was.
std::optional<EntryText> TakeUsualEntry(std::string_view& values, const Problem& problem);

// Appends entries for as long as TakeUsualEntry gives them. No '=' is among the text that it removes.
void TakeUsualEntries(std::string_view& values, const Problem& problem, std::vector<EntryText>& entries);

}  // namespace firstpick
