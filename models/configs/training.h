// Fits the network to a tuner's choices, by the cross-entropy among the configurations that suit each problem.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "models/configs/config_model.h"

namespace firstpick::configs {

struct Lesson {
  size_t half = 0;
  std::span<const Tiling> tilings;
  std::vector<Choice> choices;  // by tiling
  uint16_t chosen = 0;          // the tuner's configuration, which is among them
};

struct Example {
  Convolution problem;
  Target target;
  std::vector<Lesson> lessons;  // one for each solver
};

// A configuration's vector is the sum of those of its traits, such as its tile, so a rare one learns from its like.
using Traits = std::vector<uint32_t>;

// Gives the weights that ConfigModel::Serialise takes. `report` hears each epoch's mean loss.
std::vector<float> Train(std::span<const Example> examples, std::span<const Traits> traits, size_t epochs,
                         const std::function<void(double)>& report);

}  // namespace firstpick::configs
