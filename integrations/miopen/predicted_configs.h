// The configurations that firstpick predicts for solvers that no perf-db has tuned.
//
// MIOpen keeps the kernels that a handle first builds for a problem and a solver. So the first run goes through a
// solution of Find 2.0, which can carry a configuration, and all later calls find its kernels. No database is written.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string_view>

#include "firstpick/configs.h"

namespace firstpick::exec {

struct PredictedConfig {
  Solution solution;
  std::string_view text;
  bool tried = false;
  bool awaited = false;  // immediate mode is about to run the solver
};

// By the solver's id.
using PredictedConfigs = std::map<int64_t, PredictedConfig>;

// For one kind of device. Safe to call from many threads.
class ConfigSource {
 public:
  explicit ConfigSource(Options options) : options_(std::move(options)) {}

  // The perf-dbs are read when the first prediction is at stake. If one cannot be, there are no predictions.
  PredictedConfigs For(const Ranker& ranker, const Problem& problem, const Ranking& ranking);

 private:
  std::mutex mutex_;
  Options options_;
  std::optional<absl::StatusOr<ConfigPicker>> without_databases_;
  std::optional<absl::StatusOr<ConfigPicker>> picker_;
};

}  // namespace firstpick::exec
