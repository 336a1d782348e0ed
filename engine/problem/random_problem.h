// Seeded problems for property tests.
#pragma once

#include <random>

#include "engine/problem/problem.h"

namespace firstpick {

// A valid convolution of any direction, type and layout: mostly of the shapes that networks have, some odd or huge.
Convolution RandomConvolution(std::mt19937_64& random);

}  // namespace firstpick
