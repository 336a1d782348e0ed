// A build of MIOpen, which reads only the user databases that are named for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/problem/version.h"

namespace firstpick::workload {

struct Build {
  Version version;
  std::string suffix;      // "3_5_1_0a1b2c3d", as in file names
  bool has_tweak = false;  // the fourth part, which may be empty; a developer's build has none
  int patch = 0;

  bool operator==(const Build&) const = default;
};

// Takes "3.5.1.0a1b2c3d" or "3_5_1_0a1b2c3d" from the start of `rest`.
std::optional<Build> TakeBuild(std::string_view& rest);
// The same, if that is all of `text`.
std::optional<Build> ParseBuild(std::string_view text);

// What the name of one of MIOpen's own files says.
struct FileName {
  std::string base;  // "gfx942130"
  std::optional<Build> build;
};

// Reads a name from the start of `text`. Takes user databases and kernel caches, which are always named for the GPU in
// use, and no system database, which may be a sibling's.
std::optional<FileName> ParseFileName(std::string_view text);

std::string UserFindDbName(std::string_view base, const Build& build);

}  // namespace firstpick::workload
