// Runs the miopen catalogue through an installed libMIOpen's immediate mode, by solver id.
#pragma once

#include <memory>

#include "backends/abi/plugin.h"

namespace firstpick::miopen {

class Session;

class Library {
 public:
  // Binds to the current HIP device. Throws Failure(FP_UNAVAILABLE) without a usable libMIOpen.
  Library();

  // Throws Failure(FP_REFUSED) if MIOpen will not take the solver. The plan's null stream is HIP's.
  std::unique_ptr<plugin::Plan> Prepare(const fp_problem& problem, const fp_solver& solver);

 private:
  std::shared_ptr<Session> session_;
};

}  // namespace firstpick::miopen
