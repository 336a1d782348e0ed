// Scores the ranker against files of measurements, with databases off.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/eval/score.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

struct EvalRequest {
  Choices choices = {};
  std::vector<std::string> files = {};
  std::optional<Holdout> holdout = {};
  bool leave_device_out = false;  // scores each file as if its architecture had no model, and adds the groups of Replay
  bool train_on_past = false;     // scores each file by a model trained on the files before it
  bool by_shape = false;          // adds a group for each kind of shape
  bool curve = false;             // leaves the device out, and adds the groups of LearningCurve
};

struct FileScore {
  // Some of the file's records.
  struct Group {
    std::string name;
    Score score;
    int64_t learned = 0;  // on a learning curve, the number of records
  };

  std::string path;
  std::string device;
  std::string version;
  Score score;
  std::vector<Group> groups;
};

absl::StatusOr<std::vector<FileScore>> Evaluate(const EvalRequest& request, const Notify& notify,
                                                const Progress& progress);

}  // namespace firstpick::workflows
