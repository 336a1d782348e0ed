// What MIOpen's file names say, and which files of a folder serve a device.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/provenance.h"
#include "engine/device/device_table.h"
#include "engine/problem/solution.h"
#include "engine/problem/version.h"

namespace firstpick {

// A system find-db is BASE.HIP.fdb.txt and a user's BASE.HIP.3_5_1_TWEAK.ufdb.txt; either may be packed.
struct DbFile {
  std::string path;
  bool named_as_find_db = false;
  Source source = Source::kUserDb;  // also for a name of any other form
  std::optional<Device> device;
  std::optional<Version> version;
  int patch = 0;
  Provenance provenance;
  bool named_as_perf_db = false;  // BASE.db.txt and BASE.HIP.3_5_1_TWEAK.udb.txt, or in SQLite .db and .udb
};

DbFile DescribeDbName(const std::string& path, const DeviceTable& devices);
// By the name and the side file. Where the side file names a device, that one counts.
DbFile DescribeDbFile(const std::string& path, const DeviceTable& devices);

// The files of a folder that are named as find-dbs of a known device.
absl::StatusOr<std::vector<DbFile>> ListDbFiles(const std::string& folder, const DeviceTable& devices);
// The same for perf-dbs, those in text ahead of those in SQLite.
absl::StatusOr<std::vector<DbFile>> ListPerfDbFiles(const std::string& folder, const DeviceTable& devices);

// Of one folder's files, the device's user databases and then its system database.
// - User files: those of `version`, or failing that of the newest version there; later patches first.
// - The system file: the device's own, or failing that the one of its architecture with the nearest number of units.
std::vector<DbFile> ChooseDbFiles(std::span<const DbFile> files, const Device& device, Version version);

}  // namespace firstpick
