// Finds the device and the databases that Options leave unsaid.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/device/device_table.h"
#include "engine/rank/merge.h"
#include "firstpick/options.h"

namespace firstpick {

absl::StatusOr<Device> ResolveDevice(const Options& options, const DeviceTable& devices);

// Loads the device's databases, users' ahead of systems'. Trouble with a file that the options name is an error; with
// one that was merely found, a note. `look_in_rocm` allows the search that empty Options::databases ask for.
absl::StatusOr<std::vector<Database>> OpenDatabases(const Options& options, const DeviceTable& devices,
                                                    const Device& device, bool look_in_rocm,
                                                    std::vector<std::string>& notes);

}  // namespace firstpick
