// Between XGBoost's JSON model and our blocks of complete trees.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "models/serve/forest.h"

namespace firstpick::models {

// A leaf above the last level becomes a chain of splits with threshold 0, which always go right.
absl::StatusOr<std::vector<TreeBlock>> ForestFromXgboostJson(std::string_view json);

// Drops those chains and the unused trees again, so that XGBoost does no more work than on the trees that it trained.
std::string ForestToXgboostJson(std::span<const TreeBlock> forest);

}  // namespace firstpick::models
