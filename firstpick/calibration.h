// Where `firstpick calibrate` keeps what it learns, and how a ranker reads it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/miopen/environment.h"
#include "models/serve/adjustment.h"
#include "models/serve/model.h"

namespace firstpick {

// From many measurements, a model. From few, an adjustment to the built-in models.
struct Calibration {
  std::optional<models::DeviceModel> model;
  models::Adjustment adjustment;
  // These choose the models that the adjustment is to.
  Version version;
  int64_t units = 0;
};

inline constexpr std::string_view kCalibrationSuffix = ".calibration";
// How the note on a damaged or outdated one begins.
inline constexpr std::string_view kCalibrationPassedOver = "the calibration is passed over";

// `model` is CatalogueInfo::model. Empty if there is no cache folder.
std::string CalibrationPath(const Environment& environment, std::string_view model, std::string_view architecture);

// The file of an adjustment. That of a model is a model file.
std::string SerializeAdjustment(const Calibration& calibration, std::span<const Solver> solvers);

// Nothing if there is no file. One that is damaged or outdated is passed over with a note.
std::optional<Calibration> ReadCalibration(const std::string& path, std::span<const Solver> solvers,
                                           std::vector<std::string>& notes);

}  // namespace firstpick
