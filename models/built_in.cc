#include "models/built_in.h"

#include "models/miopen_models.h"

namespace firstpick::models {

absl::StatusOr<std::vector<DeviceModel>> BuiltInModels() { return ViewEmbeddedModels(MiopenModelBytes()); }

}  // namespace firstpick::models
