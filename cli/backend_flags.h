// The flags of the commands that use a backend.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "firstpick/runner.h"
#include "workflows/choices.h"

namespace firstpick::cli {

struct BackendFlags {
  // Each adds flags, pointing into this object, to a command.
  void AddPluginPath(Command& command);
  void AddAll(Command& command, const std::string& default_backend = "");

  // The folders of the flag, then those of FIRSTPICK_PLUGIN_PATH.
  std::vector<std::string> PluginPath() const;
  // Creates the runner, prints its notes and checks the limits.
  absl::StatusOr<Runner> OpenRunner(const workflows::Choices& choices) const;

  std::string name;
  std::string ordinal;
  std::vector<std::string> plugin_path;
  std::string cache;
  bool no_cache = false;
};

// Prints an error that is neither the input's fault nor a missing backend, and gives kFindings for it.
absl::StatusOr<Exit> ReportRunFailure(const absl::Status& status);

}  // namespace firstpick::cli
