// XGBoost's C API, for boosting with our own gradients and for running our forests through XGBoost itself.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "models/serve/forest.h"

namespace firstpick::models {

struct TreeSettings {
  double learning_rate = 0.15;
  double least_child_weight = 1;
  double feature_share = 1;  // of the features, those that each split may choose from
  double leaf_damping = 1;   // added to a leaf's weight, so that one with few rows moves little
};

// Uses one thread, so that its trees are the same on every run.
class Booster {
 public:
  static absl::StatusOr<Booster> ForTraining(std::span<const Features> rows, const TreeSettings& settings);
  static absl::StatusOr<Booster> FromForest(std::span<const TreeBlock> forest);

  // Adds a tree. Both have an element for each training row.
  absl::Status Boost(std::span<float> gradients, std::span<float> hessians);
  // Valid until the next call on any booster in this thread.
  absl::StatusOr<std::span<const float>> PredictTrainingRows();

  // XGBoost's in-place prediction, its quickest for one row.
  absl::StatusOr<float> Predict(const Features& features) const;

  absl::StatusOr<std::vector<TreeBlock>> ToForest() const;

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Booster(Handle rows, Handle booster) : rows_(std::move(rows)), booster_(std::move(booster)) {}
  static absl::StatusOr<Booster> Create(std::span<const Features> rows);

  Handle rows_;
  Handle booster_;
};

}  // namespace firstpick::models
