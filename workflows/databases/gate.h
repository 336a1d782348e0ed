// Says whether a change to a find-db is for the better, for a check before it is taken. docs/databases.md has the
// method.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workflows/databases/diff.h"

namespace firstpick {

enum class Verdict : uint8_t { kBetter, kSame, kWorse };
inline constexpr std::array<std::string_view, 3> kVerdictNames = {"better", "same", "worse"};

using CallsOfKey = std::map<std::string, int64_t, std::less<>>;

struct GateOptions {
  double tolerance = 0.02;  // of the overall time, beyond the noise
  double max_slowdown = 2;  // of any one problem
  int64_t allowed_losses = 0;
  // If set, only these problems count, each by its share of the workload's time.
  std::optional<CallsOfKey> workload = std::nullopt;
};

struct Gate {
  Verdict verdict = Verdict::kSame;
  std::vector<std::string> reasons;
  double noise = 0;  // the standard deviation of the logarithm of one ratio
  std::optional<double> overall_ratio;
  std::vector<std::string> lost_winners;  // problems whose old winner is gone, with nothing faster in its place
};

Gate JudgeChange(const DbDiff& diff, const GateOptions& options);

// The calls of each problem in a log, or in a list of problems, by its keys in find-dbs and perf-dbs.
absl::StatusOr<CallsOfKey> ReadCalls(const std::string& path, const workflows::Notify& notify,
                                     std::span<const std::string> dynamic_sizes = {});

}  // namespace firstpick
