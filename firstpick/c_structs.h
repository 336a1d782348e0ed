// The structs of firstpick_c.h as the C++ library's types. A caller may have an older or a newer header, so no more of
// a struct is touched than its `size` says.
#pragma once

#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "firstpick/firstpick_c.h"
#include "firstpick/runner.h"
#include "firstpick/selector.h"

namespace firstpick {

struct HandleOptions {
  Options ranker;
  std::optional<BackendOptions> backend;
  Warn warn;
};

struct SelectorRequest {
  select::Task task;
  std::vector<select::Candidate> candidates;
  select::Policy policy;
  const firstpick_handle* handle;
  const firstpick_problem* problem;
  const firstpick_limits* limits;
};

// Null options or limits are the defaults; any other null is bad input.
absl::StatusOr<HandleOptions> FromC(const firstpick_options* options);
absl::StatusOr<Limits> FromC(const firstpick_limits* limits);
absl::StatusOr<Problem> FromC(const firstpick_convolution* convolution);
absl::StatusOr<Problem> FromC(const firstpick_gemm* gemm);
absl::StatusOr<Buffers> FromC(const firstpick_buffers* buffers);
absl::StatusOr<SelectorRequest> FromC(const firstpick_task* task);

firstpick_solution ToC(const Solution& solution);
// Fills an array whose elements are as large as its first says.
absl::Status ToC(std::span<const Solution> solutions, firstpick_solution* array);

}  // namespace firstpick
