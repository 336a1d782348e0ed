// How much text a reader takes. docs/reference.md lists these with all the other limits.
#pragma once

#include <cstdint>

namespace firstpick {

// An archive may unpack to this much whatever its size.
inline constexpr int64_t kAlwaysUnpackedBytes = int64_t{128} << 20;

struct InputLimits {
  int64_t max_bytes = 0;  // of text: unpacked, and in UTF-8
  // What each packed byte may add to kAlwaysUnpackedBytes. This stops a bomb long before `max_bytes` would.
  int64_t max_packing_ratio = 0;
};

// AMD's databases pack by 54 at most.
inline constexpr InputLimits kDatabaseLimits{.max_bytes = int64_t{2} << 30, .max_packing_ratio = 1000};
// Logs and batches stream, and a log that repeats one line packs by thousands.
inline constexpr InputLimits kStreamLimits{.max_bytes = INT64_MAX, .max_packing_ratio = 20'000};

inline constexpr InputLimits kRuleFileLimits{.max_bytes = int64_t{4} << 20};

// A file with more lines that have no key is taken for something other than a damaged find-db.
inline constexpr int64_t kMaxKeylessLines = 1'000'000;

}  // namespace firstpick
