#include "cli/logged_workload.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/discovery.h"

namespace firstpick::cli {
namespace {

using workload::Build;
using workload::Log;

absl::StatusOr<Log> ReadAndCheckLog(const std::string& path) {
  FP_ASSIGN_OR_RETURN(Log log, workload::ReadLog(path));
  const LineTally& bad = log.unreadable;
  if (log.problems.empty()) {
    if (bad.count > 0) return BadInput("%s:%d: %s", path, bad.first_lines.front(), log.first_fault);
    return BadInput(
        "%s holds no convolution or GEMM command. Run the program with MIOPEN_ENABLE_LOGGING_CMD=1 and keep its "
        "standard error, as in `MIOPEN_ENABLE_LOGGING_CMD=1 python train.py 2> run.log`",
        path);
  }
  if (bad.count > 0) {
    PrintNote(absl::StrFormat("%s: skipped %s (%s %s%s; first: %s)", path,
                              Counted(bad.count, "unreadable line", "unreadable lines"),
                              bad.count == 1 ? "line" : "lines", absl::StrJoin(bad.first_lines, ", "),
                              bad.count > std::ssize(bad.first_lines) ? ", ..." : "", log.first_fault));
  }
  return log;
}

// A database that exists, as a witness of the device and the build.
struct Witness {
  Device device;
  std::optional<workload::FileName> name;  // of a user's database
};

// A list for each place, the nearest to the user's intent first: --out, --db, the user's own folder.
std::vector<std::vector<Witness>> FindWitnesses(const std::string& out, const Options& options,
                                                const DeviceTable& devices) {
  const std::vector<std::vector<std::string>> places = {{out}, options.databases, options.environment->UserDbFolders()};
  std::vector<std::vector<Witness>> witnesses;
  for (const std::vector<std::string>& paths : places) {
    std::vector<Witness>& found = witnesses.emplace_back();
    for (const std::string& path : paths) {
      for (const std::string& file : ListFolder(path).value_or(std::vector{path})) {
        const DbFile described = DescribeDbFile(file, devices);
        if (described.device) found.push_back({*described.device, workload::ParseFileName(BaseName(file))});
      }
    }
  }
  return witnesses;
}

// The device of the first place whose files agree on one. An empty `architecture` stands for any.
std::optional<Device> WitnessedDevice(std::span<const std::vector<Witness>> places, std::string_view architecture) {
  for (const std::vector<Witness>& place : places) {
    std::optional<Device> found;
    bool agreed = true;
    for (const Witness& witness : place) {
      if (!architecture.empty() && witness.device.architecture != architecture) continue;
      agreed &= !found || found->Name() == witness.device.Name();
      found = witness.device;
    }
    if (found && agreed) return found;
  }
  return std::nullopt;
}

absl::StatusOr<Device> ChooseDevice(const Log& log, const Options& options, const DeviceTable& devices,
                                    std::span<const std::vector<Witness>> witnesses) {
  absl::StatusOr<Device> stated = devices.Find(log.device);
  absl::StatusOr<Device> named = devices.Find(log.file_base);
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(Device device, devices.Find(options.device));
    if (stated.ok() && stated->architecture == device.architecture) device.xnack |= stated->xnack;
    return device;
  }
  if (!log.other_device.empty()) {
    PrintNote(absl::StrFormat("%s names both %s and %s; --device chooses", log.path, log.device, log.other_device));
  }
  if (named.ok()) return named;
  if (log.device.empty()) {
    // The user's own folder says nothing of a log that may come from elsewhere.
    if (std::optional<Device> device = WitnessedDevice(witnesses.first(2), "")) return *std::move(device);
    const absl::StatusOr<Device> present = ResolveDevice(options, devices);
    return present.ok() ? present : WithContext(log.path + " names no device", present.status());
  }
  if (!stated.ok()) return WithContext(log.path, stated.status());
  if (std::optional<Device> device = WitnessedDevice(witnesses, stated->architecture)) {
    device->xnack = stated->xnack;
    return *std::move(device);
  }
  PrintNote(absl::StrFormat("%s names the architecture only; taking %s (%s), which --device changes", log.path,
                            stated->Name(), stated->product));
  return stated;
}

// As MIOpen spelled it, where that is known: some builds count RDNA's units in another way.
std::string ChooseFileBase(const Log& log, const Device& device, const DeviceTable& devices,
                           std::span<const std::vector<Witness>> witnesses) {
  std::string usual = DatabaseBaseName(device);
  const absl::StatusOr<Device> named = devices.Find(log.file_base);
  if (named.ok() && DatabaseBaseName(*named) == usual) return log.file_base;
  for (const std::vector<Witness>& place : witnesses) {
    for (const Witness& witness : place) {
      if (witness.name && DatabaseBaseName(witness.device) == usual) return witness.name->base;
    }
  }
  return usual;
}

// `version` is the one that the flags or the log state.
absl::StatusOr<Build> ChooseBuild(const WorkloadFlags& flags, const Log& log, const Device& device,
                                  std::optional<Version> version, std::span<const std::vector<Witness>> witnesses) {
  for (const std::optional<Build>& build : {workload::ParseBuild(flags.shared.miopen_version), log.build}) {
    if (build && build->has_tweak && build->version == version) return *build;
  }
  for (const std::vector<Witness>& place : witnesses) {
    std::optional<Build> found;
    for (const auto& [its_device, name] : place) {
      if (!name || !name->build || its_device.architecture != device.architecture) continue;
      if (version && name->build->version != version) continue;
      if (found && found != name->build) {
        return BadInput("there are databases of several MIOpen builds, %s and %s; choose with --build", found->suffix,
                        name->build->suffix);
      }
      found = name->build;
    }
    if (found) return *found;
  }
  return BadInput(
      "MIOpen reads only a file named for its build, with the tweak, and neither the log nor an existing database "
      "gives "
      "that. Pass it as in --build 3.5.1.0a1b2c3d. It is in:\n"
      "  - the line `MIOpen version ...` of a run with MIOPEN_LOG_LEVEL=5\n"
      "  - the names of the files in ~/.config/miopen, or the folders in ~/.cache/miopen\n"
      "  - MIOPEN_VERSION_MAJOR, _MINOR, _PATCH and _TWEAK in include/miopen/version.h");
}

absl::StatusOr<Build> ParseBuildFlag(std::string_view text) {
  const std::optional<Build> build = workload::ParseBuild(text);
  if (build && build->suffix.size() == text.size()) return *build;
  return BadInput("--build: %s is not a MIOpen build such as 3.5.1.0a1b2c3d", Quoted(text));
}

}  // namespace

bool LoggedWorkload::HasDatabase(Source source) const {
  return std::ranges::count(ranker.engine(Operation::kConvolution).databases(), source, &Database::source) > 0;
}

absl::StatusOr<std::unique_ptr<const LoggedWorkload>> OpenWorkload(const WorkloadFlags& flags) {
  FP_ASSIGN_OR_RETURN(Options options, flags.shared.ToOptions());
  if (!flags.build.empty()) FP_RETURN_IF_ERROR(ParseBuildFlag(flags.build).status());
  FP_ASSIGN_OR_RETURN(Log log, ReadAndCheckLog(flags.log));
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const std::vector<std::vector<Witness>> witnesses = FindWitnesses(flags.out, options, devices);
  FP_ASSIGN_OR_RETURN(const Device device, ChooseDevice(log, options, devices, witnesses));
  options.device = device.Name() + (device.xnack ? ":xnack+" : "");

  std::optional<Version> version;
  if (!flags.shared.miopen_version.empty()) {
    version = options.miopen_version;
  } else if (log.build && flags.build.empty()) {
    version = log.build->version;
  }
  absl::StatusOr<Build> build =
      flags.build.empty() ? ChooseBuild(flags, log, device, version, witnesses) : ParseBuildFlag(flags.build);
  if (build.ok() && version && build->version != version) {
    return BadInput("--build %s is not of --miopen-version %s", flags.build, FormatVersion(*version));
  }
  // An exported file must use the solvers of the build that it is named for.
  if (build.ok() && !flags.out.empty()) version = build->version;
  if (version && flags.shared.miopen_version.empty()) {
    options.miopen_version = std::max(*version, kMiopenVersions.front());
    if (options.miopen_version != version) {
      PrintNote(absl::StrFormat("MIOpen %s is older than the rules; using those of %s", FormatVersion(*version),
                                FormatVersion(options.miopen_version)));
    }
  }

  FP_ASSIGN_OR_RETURN(Ranker ranker, OpenRanker(options));
  FP_ASSIGN_OR_RETURN(Limits limits, flags.shared.ToLimits(ranker));
  std::string find_mode =
      log.find_mode.empty() ? std::string(options.environment->Text("MIOPEN_FIND_MODE")) : log.find_mode;
  std::string file_base = ChooseFileBase(log, device, devices, witnesses);
  auto opened =
      std::make_unique<LoggedWorkload>(LoggedWorkload{std::move(log), std::move(ranker), std::move(limits),
                                                      std::move(find_mode), std::move(file_base), std::move(build)});
  FP_ASSIGN_OR_RETURN(opened->diagnosis, Diagnose(opened->log, opened->ranker, opened->limits, opened->find_mode));
  return opened;
}

std::string TuningCommand(const Problem& problem) {
  const absl::StatusOr<std::string> command = FormatDriverCommand(problem);
  return command.ok() ? absl::StrFormat("MIOpenDriver %s -t 1 -V 0", *command)
                      : absl::StrFormat("# %s", command.status().message());
}

std::string ShellWord(std::string_view text) {
  const std::string word(text);
  const bool plain = std::ranges::all_of(word, [](char c) {
    return absl::ascii_isalnum(static_cast<unsigned char>(c)) ||
           std::string_view("/._-+:").find(c) != std::string::npos;
  });
  return plain && !word.empty() ? word : "'" + absl::StrReplaceAll(word, {{"'", "'\\''"}}) + "'";
}

}  // namespace firstpick::cli
