// Runs the ranker's pick on the caller's buffers and stream.
//
//   absl::StatusOr<firstpick::Runner> runner = firstpick::Runner::Create({.name = "hip"});
//   absl::StatusOr<firstpick::Pick> pick = runner->Prepare(problem);
//   absl::Status status = pick->plan->Run({x, w, y, workspace, pick->solution.workspace_bytes, stream});
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "backends/loader/loader.h"
#include "engine/device/device_table.h"
#include "engine/run/first_use.h"
#include "firstpick/firstpick.h"

namespace firstpick {

// The backend's device as the table of devices names it: "h200" where the product is known, else "gfx942:228".
std::string DeviceNameOf(const BackendInfo& info, const DeviceTable& devices);

// The named solver's entry in the ranked list. kNotFound if it has none.
absl::StatusOr<Solution> SolutionOf(const Ranker& ranker, const Problem& problem, std::string_view name,
                                    Limits limits = {});

// One device, for one thread at a time. Its picks must not outlive it.
class Runner {
 public:
  // Ranks for the backend's device unless `options` names another, in which case the default catalogue is native.
  // Where an installed library runs the catalogue, its version replaces that of `options`.
  // `warn` hears of each solver that is dropped. kUnavailable if the backend is.
  static absl::StatusOr<Runner> Create(const BackendOptions& backend, Options options = {}, Warn warn = {});

  // The best solution that the backend accepts and that passes its first-use check, compiled. kNotFound if none does.
  absl::StatusOr<Pick> Prepare(const Problem& problem, const Limits& limits = {});
  // The same for one solver, by name.
  absl::StatusOr<Pick> PrepareSolver(const Problem& problem, std::string_view name, Limits limits = {});

  Backend& backend() { return *backend_; }
  const Ranker& ranker() const { return ranker_; }
  std::string CatalogueOf(const Problem& problem) const { return std::string(ranker_.catalog(OperationOf(problem))); }

 private:
  Runner(std::unique_ptr<Backend> backend, Ranker ranker, const std::string& checks_folder, Warn warn);

  std::unique_ptr<Backend> backend_;
  Ranker ranker_;
  FirstUse first_use_;
};

}  // namespace firstpick
