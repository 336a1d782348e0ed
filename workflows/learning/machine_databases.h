// Finds the measurements that a machine already has.
#pragma once

#include <string>
#include <vector>

#include "engine/miopen/db_files.h"
#include "engine/miopen/environment.h"

namespace firstpick::workflows {

// The folders that exist among those of the user's find-dbs and of what `exec` has measured.
std::vector<std::string> UserFolders(const Environment& environment);

// The first system find-db of the device's architecture, then the user's own. System databases are looked for in the
// Python environments on PATH (PyTorch's wheel and the ROCm SDK), then in the ROCm installations.
std::vector<DbFile> FindMachineDatabases(const Environment& environment, const DeviceTable& devices,
                                         const Device& device, Version version);

}  // namespace firstpick::workflows
