// What `eval` and `train` found, as tables, as JSON and as a picture.
#pragma once

#include <span>
#include <string>

#include "engine/io/json.h"
#include "workflows/learning/eval.h"
#include "workflows/learning/train.h"

namespace firstpick::output {

std::string ScoresAsTables(std::span<const workflows::FileScore> files);
std::string ScoresAsJson(std::span<const workflows::FileScore> files);
// An SVG document: for each file, how densely its entries lie in the plane of measured and predicted time.
std::string ScoresAsPlot(std::span<const workflows::FileScore> files);
// Regret against the number of records learned, for scores with a learning curve.
std::string CurvesAsPlot(std::span<const workflows::FileScore> files);

void WriteModelFields(JsonWriter& json, const workflows::TrainedModel& model);
std::string AsText(const workflows::TrainResult& result);
std::string AsJson(const workflows::TrainResult& result);

}  // namespace firstpick::output
