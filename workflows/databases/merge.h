// Joins the records of several find-dbs, such as those of a cluster's nodes or of several MIOpen versions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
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

// What the names and side files say of the inputs, and last of the output.
std::vector<DbFile> NamesOf(const MergeRequest& request, const DeviceTable& devices);
// Empty if none names a device. Fails if they name two.
absl::StatusOr<std::string> CommonDevice(std::span<const DbFile> names);

// Records come in order of first appearance. A result that equals one file's record keeps that record's bytes.
absl::StatusOr<Merged> MergeDatabases(const MergeRequest& request, const workflows::Notify& notify);

}  // namespace firstpick
