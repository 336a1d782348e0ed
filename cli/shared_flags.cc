#include "cli/shared_flags.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/device_file.h"

namespace firstpick::cli {
namespace {

void Add(Command& command, std::initializer_list<Flag> flags) { command.flags.insert(command.flags.end(), flags); }

absl::Status ReadLibraryFlags(const SharedFlags& flags, Options& options) {
  if (!flags.rocm.empty()) {
    const absl::StatusOr<MiopenRelease> release = MiopenOfRocm(flags.rocm);
    if (!release.ok()) return WithContext("--rocm", release.status());
    options.miopen_version = release->version;
    options.miopen_build = release->build;
  }
  if (!flags.miopen_version.empty()) {
    const absl::StatusOr<Version> version = ParseVersion(flags.miopen_version);
    if (!version.ok()) return WithContext("--miopen-version", version.status());
    if (!flags.rocm.empty() && *version != options.miopen_version) {
      return BadInput("--rocm %s has MIOpen %s, not %s", flags.rocm, FormatVersion(options.miopen_version),
                      FormatVersion(*version));
    }
    options.miopen_version = *version;
    if (const std::optional<int> patch = ParsePatch(flags.miopen_version)) options.miopen_build.patch = patch;
  }
  for (const std::string& part : flags.without) {
    if (const absl::Status known = LeaveOut(part, options.miopen_build); !known.ok()) {
      return WithContext("--without", known);
    }
  }
  return absl::OkStatus();
}

}  // namespace

void SharedFlags::AddCatalogueFlags(Command& command) {
  Add(command,
      {{"--json", "", "Print JSON.", &json},
       {"--device", "NAME",
        "mi300x, gfx942, gfx942:304, gfx942130 or card.yaml. Default: from the file's name, or the GPU present.",
        &device},
       {"--catalog", "NAME", "miopen, native or vendor. Default: miopen for a convolution on an AMD device.", &catalog},
       {"--miopen-version", "X.Y", "2.20, or 3.0 to 3.6, best with its patch, as in 3.5.1. Default: the newest.",
        &miopen_version},
       {"--rocm", "X.Y", "The MIOpen of this ROCm release, such as 7.2.", &rocm},
       {"--without", "PART", "That MIOpen was built without ck, mlir or hip-igemm. Repeatable.", &without},
       {"--rules", "DIR", "Add the YAML rule files of a folder. Repeatable.", &rules}});
}

void SharedFlags::AddLayerFlags(Command& command) {
  Add(command,
      {{"--db", "PATH", "A find-db, or a folder of them, in place of the installed ones. Repeatable.", &databases},
       {"--no-db", "", "Use no database.", &no_db},
       {"--model", "FILE", "A model from `train`, in place of the built-in ones.", &model},
       {"--no-model", "", "Use the rules' roofline estimates in place of a model.", &no_model}});
}

void SharedFlags::AddLimitFlags(Command& command) {
  Add(command, {{"--max", "N", "List at most N solvers. Default: all.", &max},
                {"--max-workspace", "SIZE", "Leave out solvers that need more, as in 1GiB or 0.", &max_workspace},
                {"--deterministic", "", "Only solvers whose results repeat bit for bit.", &deterministic},
                {"--no-compile", "", "Only dynamic solvers, which compile no kernel for a new problem.", &no_compile},
                {"--exclude", "SOLVER", "Leave out a solver. Repeatable.", &excluded}});
}

void SharedFlags::AddNetworkFlags(Command& command) {
  command.flags.push_back({"--dim", "NAME=SIZE",
                           "A dynamic size of an ONNX file, or an input's shape: x=8x3x224x224. Repeatable.",
                           &dynamic_sizes});
}

void SharedFlags::AddAll(Command& command) {
  AddCatalogueFlags(command);
  AddLayerFlags(command);
  AddLimitFlags(command);
}

absl::StatusOr<Options> SharedFlags::ToOptions() const {
  FP_ASSIGN_OR_RETURN(std::string device_name, ExpandDeviceFile(device));
  Options options{.device = std::move(device_name),
                  .catalog = catalog,
                  .rule_folders = rules,
                  .databases = databases,
                  .use_databases = !no_db,
                  .model_file = model,
                  .use_model = !no_model,
                  .environment = Environment::OfThisProcess()};
  FP_RETURN_IF_ERROR(ReadLibraryFlags(*this, options));
  return options;
}

absl::StatusOr<workflows::Choices> SharedFlags::ToChoices() const {
  FP_ASSIGN_OR_RETURN(Options options, ToOptions());
  Limits limits{.deterministic = deterministic, .no_compile = no_compile, .excluded = excluded};
  if (!max.empty()) {
    FP_ASSIGN_OR_RETURN(const int64_t count, ParsePositive("--max", max));
    limits.max_solutions = static_cast<size_t>(count);
  }
  if (!max_workspace.empty()) {
    const absl::StatusOr<int64_t> bytes = ParseBytes(max_workspace);
    if (!bytes.ok()) return WithContext("--max-workspace", bytes.status());
    limits.max_workspace_bytes = *bytes;
  }
  return workflows::Choices{std::move(options), std::move(limits), version_is_given()};
}

absl::StatusOr<int64_t> ParsePositive(std::string_view flag, std::string_view text) {
  const int64_t value = ParseNumber<int64_t>(text).value_or(0);
  if (value < 1) return BadInput("%s: %s is not a positive integer", flag, Quoted(text));
  return value;
}

absl::StatusOr<std::optional<Holdout>> ParseOptionalHoldout(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const absl::StatusOr<Holdout> holdout = ParseHoldout(text);
  if (!holdout.ok()) return WithContext("--holdout", holdout.status());
  return *holdout;
}

}  // namespace firstpick::cli
