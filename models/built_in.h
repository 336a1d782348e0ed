// The models that ship in the binary. tools/train_models makes them.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "models/model.h"
#include "models/model_file.h"

namespace firstpick::models {

absl::StatusOr<std::vector<DeviceModel>> BuiltInModels();

}  // namespace firstpick::models
