#include "workflows/learning/calibrate.h"

#include <algorithm>
#include <filesystem>

#include "engine/base/status.h"
#include "engine/io/file.h"
#include "firstpick/calibration.h"
#include "firstpick/discovery.h"
#include "models/serve/built_in.h"
#include "models/serve/calibration.h"
#include "workflows/learning/machine_databases.h"

namespace firstpick::workflows {
namespace {

// A file that was merely found may be empty, or hold nothing but exported predictions.
absl::StatusOr<std::vector<std::string>> FindFiles(const Options& options, const DeviceTable& devices,
                                                   const Notify& notify) {
  const Environment environment = options.environment.value_or(Environment());
  absl::StatusOr<Device> device = ResolveDevice(options, devices);
  if (!device.ok() && options.device.empty()) device = ResolveDevice({.databases = UserFolders(environment)}, devices);
  FP_RETURN_IF_ERROR(device.status());
  std::vector<std::string> paths;
  for (const DbFile& file : FindMachineDatabases(environment, devices, *device, options.miopen_version)) {
    const absl::StatusOr<FindDb> records = FindDb::Load(file.path);
    if (!records.ok()) notify(MessageOf(records.status()));
    if (records.ok() && records->size() > 0) paths.push_back(file.path);
  }
  if (!paths.empty()) return paths;
  return BadInput("found no measurements of %s; name a find-db, or run a program under `firstpick exec` first",
                  device->Name());
}

// The files make one model, of the newest version among them: a few new records must not hide a large older file.
Choices WithOneVersion(Choices choices, std::span<const std::string> files, const DeviceTable& devices) {
  std::optional<Version> newest;
  for (const std::string& path : files) newest = std::max(newest, DescribeDbFile(path, devices).version);
  if (choices.version_is_given || !newest) return choices;
  choices.options.miopen_version = *newest;
  choices.version_is_given = true;
  return choices;
}

// Empty if the model is better than the built-in one.
std::string WhyNotBetter(const std::optional<AdaptationCheck>& check) {
  if (!check) return "there are too few layers to check it on";
  const auto figures = [](const Score& score) {
    return std::pair(score.Regret().value_or(1), score.TimeError().value_or(0));
  };
  if (figures(check->after) >= figures(check->before)) return "it is no better than the built-in model";
  return check->Objection().value_or("");
}

}  // namespace

absl::StatusOr<Calibration> Calibrate(std::vector<std::string> files, const Choices& choices, const Notify& notify,
                                      const Progress& progress) {
  const Environment environment = choices.options.environment.value_or(Environment());
  if (environment.CacheFolder().empty()) return BadInput("there is nowhere to keep a calibration; set FIRSTPICK_CACHE");
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  if (files.empty()) {
    FP_ASSIGN_OR_RETURN(files, FindFiles(choices.options, devices, notify));
  }
  FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs,
                      OpenTrainingInputs(files, WithOneVersion(choices, files, devices), notify));
  std::vector<TrainingGroup> groups = GroupForTraining(inputs, [](const TrainingInput&) { return true; });
  if (groups.size() != 1) {
    return BadInput("%s and %s differ in architecture, catalogue or version; calibrate each by itself",
                    groups.front().inputs.front()->file.records.path(),
                    groups.back().inputs.front()->file.records.path());
  }

  groups.front().job.credit = models::CalibrationCredit(models::BuiltInChecksum());
  FP_ASSIGN_OR_RETURN(const Models bases, models::BuiltInModels());
  Models learned;
  Calibration result{std::move(files)};
  FP_ASSIGN_OR_RETURN(result.model, TrainGroup(groups.front(), bases, learned, notify, progress));
  result.why_not = WhyNotBetter(result.model.check);
  if (!result.why_not.empty()) return result;

  result.kept_in = CalibrationPath(environment, learned.front().catalog, learned.front().architecture);
  std::error_code ignored;  // the write names the cause
  std::filesystem::create_directories(std::filesystem::path(result.kept_in).parent_path(), ignored);
  FP_RETURN_IF_ERROR(WriteFileAtomically(result.kept_in, models::SerializeModels(learned)));
  return result;
}

absl::StatusOr<std::vector<std::string>> ResetCalibrations(const Options& options) {
  std::string prefix;
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
    FP_ASSIGN_OR_RETURN(const Device device, devices.Find(options.device));
    prefix = device.architecture + "-";
  }
  const std::string folder =
      std::filesystem::path(CalibrationPath(options.environment.value_or(Environment()), "", "")).parent_path();
  if (!IsFolder(folder)) return std::vector<std::string>();
  FP_ASSIGN_OR_RETURN(std::vector<std::string> paths, ListFolder(folder));
  std::erase_if(
      paths, [&](const std::string& path) { return !BaseName(path).starts_with(prefix) || !path.ends_with(".fpm"); });
  for (const std::string& path : paths) {
    if (std::remove(path.c_str()) != 0) return SystemError(path, "remove");
  }
  return paths;
}

}  // namespace firstpick::workflows
