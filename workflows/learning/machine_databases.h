// The measurements that a machine has: ROCm's, MIOpen's for its user, and those of `exec` and `tune`.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/device/device.h"
#include "firstpick/options.h"

namespace firstpick::workflows {

struct MachineDatabases {
  Device device;
  std::string model;               // as in CatalogueInfo
  std::vector<std::string> paths;  // the oldest kind first
  std::string store = {};          // the folder of what `exec` has timed, if there is one
};

// For the chosen device and catalogue. Without a device: the GPU present, or else the one that the user's files name.
absl::StatusOr<MachineDatabases> FindMachineDatabases(const Options& options);

// Writes the Store's times under its newest MIOpen as a find-db in the cache folder, and gives the path.
absl::StatusOr<std::string> ExportStore(const MachineDatabases& machine, const Environment& environment);

// Fails if the environment names none.
absl::StatusOr<std::string> CacheFolderOf(const Environment& environment);
// Where firstpick's own measurements are kept. It is made if need be.
absl::StatusOr<std::string> MeasuredFolder(const Environment& environment);

// Lets FindMachineDatabases find a file with a side file, wherever it is. Nothing depends on it, so it cannot fail.
void RememberTunedFile(const Environment& environment, const std::string& path);

}  // namespace firstpick::workflows
