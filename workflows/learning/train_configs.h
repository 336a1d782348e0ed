// Trains the model of configurations on perf-dbs, and scores it on the layers that it leaves out.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "engine/eval/holdout.h"

namespace firstpick::workflows {

// Counts of a tuner's entries.
struct Agreement {
  int64_t entries = 0;
  int64_t predicted = 0;
  int64_t same_text = 0;
  int64_t same_tile = 0;
};

struct TrainedConfigs {
  std::string bytes;
  std::map<std::string, Agreement> held_out;  // by file and family of solvers
  // The training entries that the rules would not predict, by solver and cause.
  std::map<std::string, int64_t> passed_over;
};

// Each file's name gives its device. `report` hears each epoch's loss.
absl::StatusOr<TrainedConfigs> TrainConfigs(std::span<const std::string> paths, std::optional<Holdout> holdout,
                                            size_t epochs, const std::function<void(double)>& report);

}  // namespace firstpick::workflows
