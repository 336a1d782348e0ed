// The flags of the commands that use a backend, and what is present on this machine.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "firstpick/runner.h"

namespace firstpick::cli {

struct BackendFlags {
  // Each adds flags, pointing into this object, to a command.
  void AddPluginPath(Command& command);
  void AddAll(Command& command);

  // Creates the runner and prints its notes.
  absl::StatusOr<Runner> OpenRunner(const Options& options) const;

  std::string name;
  std::string ordinal;
  std::vector<std::string> plugin_path;
  std::string cache;
  bool no_cache = false;
};

struct ProbedBackend {
  std::string_view name;
  absl::StatusOr<std::unique_ptr<Backend>> backend;
};

// Tries to open the first device of each shipped backend.
std::vector<ProbedBackend> ProbeBackends(const BackendFlags& flags);

// Prints an error that is neither the input's fault nor a missing backend, and gives kFindings for it.
absl::StatusOr<Exit> ReportRunFailure(const absl::Status& status);

}  // namespace firstpick::cli
