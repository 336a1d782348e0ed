// A find-db or a table of timings taken as data, with the device and MIOpen version that it was measured on.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "engine/db/find_db.h"
#include "workflows/choices.h"

namespace firstpick::workflows {

struct MeasuredFile {
  FindDb records;
  // The chosen options for this file's device and version, with no databases and no environment.
  Options options;
  Device device;
  std::string path = {};
};

// The catalogue is the one that the side file names.
// The device is the side file's or the name's, else the chosen one, else the GPU present; a file of another
// architecture than the chosen one is refused. The version is the chosen one, else the one in the name, else the one
// whose rules agree best with the entries.
absl::StatusOr<MeasuredFile> OpenMeasuredFile(const std::string& path, const Choices& choices, const Notify& notify);

// How well a file's entries agree with a ranker's rules; the greater, the better.
using VersionFit = std::function<int64_t(const Ranker&)>;

// MeasuredFile::options, for a file that is read in another way.
absl::StatusOr<Options> OptionsForFile(const std::string& path, const Choices& choices, const VersionFit& fit,
                                       const Notify& notify);

}  // namespace firstpick::workflows
