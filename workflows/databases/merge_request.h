// What a merge is asked and what it gives, for find-dbs and perf-dbs alike. A repair has the same files, with one
// input.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/miopen/db_files.h"
#include "workflows/databases/rewriter.h"

namespace firstpick {

// What to keep of a problem that several files have.
enum class MergePolicy : uint8_t {
  kFastest,  // every solver, with its least time and its largest workspace
  kMedian,   // the same, with its median time; of two middle ones, the lesser
  kFirst,    // the first file's whole record
  kLast,     // the last file's whole record
};
inline constexpr std::array<std::string_view, 4> kMergePolicyNames = {"fastest", "median", "first", "last"};

struct MergeRequest {
  std::vector<std::string> paths;
  std::string out;  // which may be among the inputs, and then need not exist yet
  MergePolicy policy = MergePolicy::kFastest;
  workflows::Choices choices = {};
};

struct Merged {
  Written written;
  MergePolicy policy = MergePolicy::kFastest;
  int64_t shared = 0;  // problems in more than one file
  std::optional<Version> version;
  int64_t rewritten = 0;  // lines of perf-dbs that were mended
};

// What the names and the side files say of a request's files.
struct MergeFiles {
  // Fails if they are of two architectures, or of two devices and none is chosen.
  static absl::StatusOr<MergeFiles> Of(const MergeRequest& request);

  // The output's provenance. If its name does not tell the device and an input does, its side file must.
  Provenance WithDevice(Provenance provenance) const;

  std::vector<DbFile> inputs;
  DbFile output;
  std::optional<Device> device;  // the chosen one, else the files'
};

}  // namespace firstpick
