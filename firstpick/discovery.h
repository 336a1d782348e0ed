// Finds the device and the databases that Options leave unsaid.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/device/device_table.h"
#include "engine/rank/catalogue_info.h"
#include "engine/rank/merge.h"
#include "firstpick/options.h"

namespace firstpick {

absl::StatusOr<Device> ResolveDevice(const Options& options, const DeviceTable& devices);

struct OpenedDatabase {
  Database database;
  std::vector<std::string> catalogues_served;
};

// Loads the device's databases, users' ahead of systems'. Trouble with a file that the options name is an error; with
// one that was merely found, a note. A file is loaded once, and only if it serves one of the catalogues,
// of which there is one for each Operation. A file serves no catalogue or device but those that its side file names.
absl::StatusOr<std::vector<OpenedDatabase>> OpenDatabases(const Options& options, const DeviceTable& devices,
                                                          const Device& device,
                                                          std::span<const CatalogueInfo* const> catalogues,
                                                          std::vector<std::string>& notes);

}  // namespace firstpick
