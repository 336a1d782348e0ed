// What `train --triton` and `eval --triton` print.
#pragma once

#include <span>
#include <string>

#include "workflows/learning/tiles.h"

namespace firstpick::output {

std::string AsText(const workflows::TileTraining& training, const std::string& file);
std::string AsJson(const workflows::TileTraining& training, const std::string& file);

std::string AsText(std::span<const TileScore> scores);
std::string AsJson(std::span<const TileScore> scores);

}  // namespace firstpick::output
