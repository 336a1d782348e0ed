// Chooses among the caller's own candidates, and remembers. docs/selector.md is the guide, and
// engine/select/selector.h has the class.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "engine/select/selector.h"  // IWYU pragma: export
#include "firstpick/firstpick.h"

namespace firstpick {

inline constexpr size_t kMostCandidates = 4096;

// Refuses an empty or too long list, two candidates that cannot be told apart, and numbers that are not finite.
// The Store must outlive the Selector.
absl::StatusOr<select::Selector> CreateSelector(select::Task task, std::vector<select::Candidate> candidates,
                                                select::Store& store, const select::Policy& policy = {});

// For a problem of the ranker's, such as one of a declared operation. A candidate that is one of the ranker's solvers
// takes its estimate, and is left out if the rules or limits reject it. Any other is taken as it is. `build` is the
// Task's.
absl::StatusOr<select::Selector> CreateSelector(const Ranker& ranker, const Problem& problem,
                                                std::vector<select::Candidate> candidates, select::Store& store,
                                                const std::string& build = "", Limits limits = {},
                                                const select::Policy& policy = {});

}  // namespace firstpick
