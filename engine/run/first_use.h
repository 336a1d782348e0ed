// Takes the best solution of a list that a backend accepts and that has proved itself on this architecture.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/run/backend.h"
#include "engine/select/selector.h"

namespace firstpick {

using Warn = std::function<void(std::string_view message)>;

struct Pick {
  Solution solution;
  std::unique_ptr<Plan> plan;
};

// A solver checks itself against the reference, on buffers of its own, at its first use for each type, direction and
// layout. The Store keeps a pass for that architecture, runtime, library and build of the plugin. A failure holds
// only while this object lives, since its cause may be a rule that is then put right.
class FirstUse {
 public:
  // With no `folder`, passes too are kept only by this object. The backend must outlive it.
  FirstUse(Backend& backend, const std::string& folder, Warn warn);

  // Warns of each solution that it passes over. kNotFound if none is left. The pick has the workspace that the
  // catalogue's library asks for, which is within `max_workspace`.
  absl::StatusOr<Pick> Prepare(const Problem& problem, const std::string& catalogue, std::span<const Solution> ranked,
                               int64_t max_workspace = INT64_MAX);

 private:
  absl::StatusOr<Pick> Try(const Problem& problem, const std::string& catalogue, Solution solution,
                           int64_t max_workspace, select::Selector& checks, size_t index);

  Backend* backend_;
  std::unique_ptr<select::Store> store_;
  int64_t start_microsecond_ = select::MicrosecondsSince1970();
  Warn warn_;
};

}  // namespace firstpick
