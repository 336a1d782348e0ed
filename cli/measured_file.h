// A find-db named on the command line as data, with the device and MIOpen version that it was measured on.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/shared_flags.h"
#include "engine/db/find_db.h"
#include "engine/eval/holdout.h"
#include "firstpick/firstpick.h"

namespace firstpick::cli {

struct MeasuredFile {
  FindDb records;
  // The flags' options for this file's device and version, with no databases and no environment.
  Options options;
  Device device;
};

// The device is the flag's, else the one in the file's name, else the GPU present. The version is the flag's, else the
// one in the name, else the one whose rules agree best with the entries. Prints a note on damage and on a guess.
absl::StatusOr<MeasuredFile> OpenMeasuredFile(const std::string& path, const SharedFlags& flags);

// How well a file's entries agree with a ranker's rules; the greater, the better.
using VersionFit = std::function<int64_t(const Ranker&)>;

// MeasuredFile::options, for a file that is read in another way.
absl::StatusOr<Options> OptionsForFile(const std::string& path, const SharedFlags& flags, const VersionFit& fit);

// The value of --holdout, which may be absent.
absl::StatusOr<std::optional<Holdout>> ParseOptionalHoldout(std::string_view text);

}  // namespace firstpick::cli
