// What a find-db's side file says of the measurements in it. An empty text means that it does not say.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "engine/problem/problem.h"

namespace firstpick {

enum class Completeness : uint8_t {
  kUnknown,
  kComplete,  // a solver that a record lacks could not run, or was too slow to be worth timing
  kPartial,   // some records come from a shortlist, and say nothing of the solvers that they lack
};

struct Provenance {
  const std::string& catalogue(Operation operation) const { return catalogues[operation == Operation::kGemm ? 1 : 0]; }
  bool operator==(const Provenance&) const = default;

  std::array<std::string, 2> catalogues = {};  // for convolutions or a declared operation, and for GEMMs
  std::string device = {};                     // as Device::ExactName() gives it
  Completeness records = Completeness::kUnknown;
};

}  // namespace firstpick
