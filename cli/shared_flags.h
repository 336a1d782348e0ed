// The flags that several commands take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/command.h"
#include "engine/eval/holdout.h"
#include "workflows/choices.h"

namespace firstpick::cli {

struct SharedFlags {
  // Each adds a group of flags, pointing into this object, to a command.
  void AddCatalogueFlags(Command& command);  // --json, --device, --catalog, --rules, and those that name the library
  void AddLayerFlags(Command& command);      // --db, --no-db, --model, --no-model
  void AddLimitFlags(Command& command);      // --max, --max-workspace, --deterministic, --no-compile, --exclude
  void AddAll(Command& command);
  void AddNetworkFlags(Command& command);  // --dim, which is not among those

  bool version_is_given() const { return !miopen_version.empty() || !rocm.empty(); }
  // With this process's environment.
  absl::StatusOr<Options> ToOptions() const;
  absl::StatusOr<workflows::Choices> ToChoices() const;

  bool json = false;
  std::string device;
  std::string catalog;
  std::string miopen_version;
  std::string rocm;
  std::vector<std::string> without;
  std::vector<std::string> rules;
  std::vector<std::string> databases;
  bool no_db = false;
  std::string model;
  bool no_model = false;
  std::string max;
  std::string max_workspace;
  bool deterministic = false;
  bool no_compile = false;
  std::vector<std::string> excluded;
  std::vector<std::string> dynamic_sizes;
};

absl::StatusOr<int64_t> ParsePositive(std::string_view flag, std::string_view text);
// The value of --holdout, which may be absent.
absl::StatusOr<std::optional<Holdout>> ParseOptionalHoldout(std::string_view text);

}  // namespace firstpick::cli
