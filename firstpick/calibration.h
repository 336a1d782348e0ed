// Where `firstpick calibrate` keeps what it learns, and how a ranker reads it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/miopen/environment.h"
#include "models/serve/model.h"

namespace firstpick {

// `model` is CatalogueInfo::model. Empty if there is no cache folder.
std::string CalibrationPath(const Environment& environment, std::string_view model, std::string_view architecture);

// Nothing if there is no file. One that is damaged or outdated is passed over with a note.
std::optional<models::DeviceModel> ReadCalibration(const std::string& path, std::vector<std::string>& notes);

}  // namespace firstpick
