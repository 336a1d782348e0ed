// An explanation on one screen. FormatExplanation has all of it.
#pragma once

#include <string>

#include "workflows/answers.h"

namespace firstpick::output {

std::string SummariseExplanation(const Ranker& ranker, const workflows::Explained& explained, const Limits& limits);

}  // namespace firstpick::output
