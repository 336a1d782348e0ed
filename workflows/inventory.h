// The devices and solvers that are known, and what of them this machine has.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/run/backend.h"
#include "rules/language/catalogue.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

struct KnownDevice {
  Device device;
  std::string model;  // the device of the nearest built-in model, if there is one
};

// A shipped backend, opened on its first device.
struct ProbedBackend {
  std::string_view name;
  absl::StatusOr<std::unique_ptr<Backend>> backend;
};

struct DeviceList {
  std::vector<KnownDevice> known;
  std::vector<std::string> present;
  std::vector<ProbedBackend> backends;
};

absl::StatusOr<DeviceList> ListDevices(const std::vector<std::string>& plugin_path);

struct KnownSolver {
  const rules::SolverRule* rule;
  std::string_view name;             // in the chosen version
  std::vector<std::string> runs_on;  // backends of this machine
};

struct SolverList {
  std::string catalog;
  std::shared_ptr<const rules::Catalogue> rules;  // which `solvers` point into
  std::vector<KnownSolver> solvers = {};
};

// Those of every version and architecture, unless one is chosen.
absl::StatusOr<SolverList> ListSolvers(const Choices& choices, const std::vector<std::string>& plugin_path);

}  // namespace firstpick::workflows
