// The models that ship in the binary. tools/train_models makes them.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "models/serve/model.h"
#include "models/serve/model_file.h"

namespace firstpick::models {

absl::StatusOr<std::vector<DeviceModel>> BuiltInModels();

// Tells one set of them from another without reading their trees: the checksums of the MIOpen and the native file.
uint64_t BuiltInChecksum();

}  // namespace firstpick::models
