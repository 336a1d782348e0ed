// Runs the miopen catalogue through an installed libMIOpen's immediate mode, by solver id.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "backends/abi/backend.h"

namespace firstpick::miopen {

class Session;
struct Shape;

// Failures are plugin::Failure.
class Library {
 public:
  // Binds to the current HIP device, whose architecture is given. FP_UNAVAILABLE without a usable libMIOpen.
  explicit Library(std::string_view architecture);

  // "3.5.1"
  const std::string& version() const { return version_; }

  // FP_REFUSED unless MIOpen says that the solver applies. Immediate mode itself would launch any solver.
  void Examine(const fp_problem& problem, const fp_solver& solver, fp_solver_info& info);

  // Compiles a solver that was examined, and gives a function that queues one run. Its null stream is HIP's.
  std::function<void(const fp_buffers&)> Prepare(const fp_problem& problem, const fp_solver& solver);

 private:
  bool Applies(const Shape& shape, uint64_t id);

  std::shared_ptr<Session> session_;
  std::string version_;
  bool narrows_fp16_;
  std::map<std::string, std::set<uint64_t>> found_;  // by shape, the solvers that a search has run
};

}  // namespace firstpick::miopen
