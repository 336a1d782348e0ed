// The only way to make a Find 2.0 solution for a chosen solver is to load one, so this writes what MIOpen would save.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/dispatch/offer.h"
#include "integrations/miopen/shape.h"

namespace firstpick::exec {

// The caller destroys it. Null if the library refuses it, as it would if its format had changed. The offer's
// configuration counts ahead of the perf-dbs.
Object MakeSolution(const Api& api, const Shape& shape, const dispatch::Offer& offer);

// Nothing unless the bytes are a saved solution of one convolution.
std::optional<Shape> ShapeOfSaved(std::string_view saved);

}  // namespace firstpick::exec
