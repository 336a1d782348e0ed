#include "workflows/learning/calibrate.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/calibration.h"
#include "firstpick/catalogues.h"
#include "models/serve/built_in.h"
#include "workflows/learning/lessons.h"
#include "workflows/learning/machine_databases.h"

namespace firstpick::workflows {
namespace {

namespace fs = std::filesystem;

// Beside a calibration, kept or not, lies a note of what it was learned from: a line with the size of the files, and
// then the built-in models' checksum and the paths; or else kChosenByUser, which keeps the background from learning.
constexpr std::string_view kSourcesSuffix = ".sources";
constexpr std::string_view kChosenByUser = "files that the user chose\n";
constexpr double kGrowthWorthLearning = 1.1;

std::string DescribeSources(const MachineDatabases& machine) {
  std::vector<std::string> paths = ListFolder(machine.store).value_or(std::vector<std::string>());
  paths.insert(paths.end(), machine.paths.begin(), machine.paths.end());
  uintmax_t bytes = 0;
  std::error_code error;
  for (const std::string& path : paths) bytes += fs::exists(path, error) ? fs::file_size(path, error) : 0;
  return absl::StrFormat("%d\n%d\n%s\n", bytes, models::BuiltInChecksum(), Join(machine.paths, "\n"));
}

bool IsMuchTheSame(std::string_view learned, std::string_view present) {
  if (learned == kChosenByUser) return true;
  const double learned_bytes = ParseNumber<double>(TakeUntil(learned, '\n')).value_or(0);
  const double present_bytes = ParseNumber<double>(TakeUntil(present, '\n')).value_or(0);
  return learned == present && present_bytes < kGrowthWorthLearning * learned_bytes;
}

absl::Status Keep(const std::string& path, std::string_view bytes) {
  std::error_code ignored;  // the write names the cause
  fs::create_directories(fs::path(path).parent_path(), ignored);
  return WriteFileAtomically(path, bytes);
}

// The files make one model, of the newest version among them: a few new records must not hide a large older file.
absl::StatusOr<Choices> WithOneVersion(Choices choices, std::span<const std::string> files) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  std::optional<Version> newest;
  for (const std::string& path : files) newest = std::max(newest, DescribeDbFile(path, devices).version);
  if (choices.version_is_given || !newest) return choices;
  choices.options.miopen_version = *newest;
  choices.version_is_given = true;
  return choices;
}

// Empty if the model is better than the built-in one.
std::string WhyNotBetter(const std::optional<GainCheck>& check) {
  if (!check) return "there are too few layers to check it on";
  const auto figures = [](const Score& score) {
    return std::pair(score.Regret().value_or(1), score.TimeError().value_or(0));
  };
  if (figures(check->after) >= figures(check->before)) return "it is no better than the built-in model";
  return check->Objection().value_or("");
}

// These two give the bytes of the calibration's file.
absl::StatusOr<std::string> LearnCorrection(const TrainingGroup& group, const Models& bases, TrainedModel& summary) {
  std::vector<Lesson> lessons = LessonsOf(group.inputs);
  FP_ASSIGN_OR_RETURN(summary.check, CheckCalibration(group.inputs, lessons, bases));
  FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(group.inputs.back()->file.options, &bases, kMostLessons));
  learner.Learn(lessons);
  summary.device = learner.engine().device().Name();
  summary.version = group.job.version;
  for (const TrainingInput* const input : group.inputs) summary.records += std::ssize(input->file.records);
  std::set<std::optional<uint32_t>> solvers = {std::nullopt};
  for (const Lesson& lesson : lessons) solvers.insert(FindSolver(learner.engine().solvers(), lesson.solver));
  summary.solvers = std::ssize(solvers) - 1;
  return learner.Serialize(std::move(lessons));
}

absl::StatusOr<std::string> LearnTrees(TrainingGroup& group, const Models& bases, TrainedModel& summary,
                                       const Notify& notify, const Progress& progress) {
  group.job.credit = "a calibration of the built-in models";
  Models learned;
  FP_ASSIGN_OR_RETURN(summary, TrainGroup(group, bases, learned, notify, progress));
  return models::SerializeModels(learned);
}

// A file that was merely found may be empty, or hold nothing but exported predictions.
absl::StatusOr<std::vector<std::string>> UsableFiles(const MachineDatabases& machine, const Notify& notify) {
  std::vector<std::string> paths;
  for (const std::string& path : machine.paths) {
    const absl::StatusOr<FindDb> records = FindDb::Load(path);
    if (!records.ok()) notify(MessageOf(records.status()));
    if (records.ok() && records->size() > 0) paths.push_back(path);
  }
  if (!paths.empty()) return paths;
  return BadInput("found no measurements of %s; name a find-db, run a program under `firstpick exec`, or use --measure",
                  machine.device.Name());
}

std::string SourcesPath(const std::string& calibration) { return calibration + std::string(kSourcesSuffix); }
std::string ReadSources(const std::string& calibration) {
  return ReadFile(SourcesPath(calibration), size_t{1} << 20).value_or("");
}

// Unasked, it trains no model, which takes minutes and gigabytes for a large database.
absl::StatusOr<CalibrationResult> LearnAndKeep(std::vector<std::string> files, bool asked, const Choices& choices,
                                               const Notify& notify, const Progress& progress) {
  const Environment environment = choices.options.environment.value_or(Environment());
  FP_RETURN_IF_ERROR(CacheFolderOf(environment).status());
  std::string sources(kChosenByUser);
  const bool chosen_by_user = !files.empty();
  if (!chosen_by_user) {
    FP_ASSIGN_OR_RETURN(MachineDatabases machine, FindMachineDatabases(choices.options));
    sources = DescribeSources(machine);
    if (!machine.store.empty()) {
      FP_ASSIGN_OR_RETURN(machine.paths.emplace_back(), ExportStore(machine, environment));
    }
    FP_ASSIGN_OR_RETURN(files, UsableFiles(machine, notify));
  }
  FP_ASSIGN_OR_RETURN(const Choices agreed, WithOneVersion(choices, files));
  FP_ASSIGN_OR_RETURN(const std::deque<TrainingInput> inputs, OpenTrainingInputs(files, agreed, notify));
  std::vector<TrainingGroup> groups = GroupForTraining(inputs, [](const TrainingInput&) { return true; });
  if (groups.size() != 1) {
    return BadInput("%s and %s differ in architecture, catalogue or version; calibrate each by itself",
                    groups.front().inputs.front()->file.records.path(),
                    groups.back().inputs.front()->file.records.path());
  }

  TrainingGroup& group = groups.front();
  FP_ASSIGN_OR_RETURN(const Models bases, models::BuiltInModels());
  CalibrationResult result{std::move(files)};
  FP_ASSIGN_OR_RETURN(const std::string bytes, !asked || AreFew(group.inputs)
                                                   ? LearnCorrection(group, bases, result.model)
                                                   : LearnTrees(group, bases, result.model, notify, progress));
  result.why_not = WhyNotBetter(result.model.check);
  const std::string path = CalibrationPath(environment, group.job.catalog, inputs.front().file.device.architecture);
  if (!asked && ReadSources(path) == kChosenByUser) return result;  // the user has stepped in meanwhile
  // A sample would not do as well as the model that the user has waited for.
  const bool is_model = result.why_not.empty() && result.model.trees > 0;
  if (result.why_not.empty()) FP_RETURN_IF_ERROR(Keep(result.kept_in = path, bytes));
  if (result.why_not.empty() || !chosen_by_user)
    FP_RETURN_IF_ERROR(Keep(SourcesPath(path), is_model ? std::string(kChosenByUser) : sources));
  return result;
}

}  // namespace

absl::StatusOr<CalibrationResult> Calibrate(std::vector<std::string> files, const Choices& choices,
                                            const Notify& notify, const Progress& progress) {
  return LearnAndKeep(std::move(files), true, choices, notify, progress);
}

bool HasMoreToLearn(const Options& options) {
  const absl::StatusOr<MachineDatabases> machine = FindMachineDatabases(options);
  if (!machine.ok() || (machine->paths.empty() && machine->store.empty())) return false;
  const std::string path =
      CalibrationPath(options.environment.value_or(Environment()), machine->model, machine->device.architecture);
  return !path.empty() && !IsMuchTheSame(ReadSources(path), DescribeSources(*machine));
}

absl::StatusOr<std::optional<CalibrationResult>> CalibrateIfOutdated(const Choices& choices, const Notify& notify,
                                                                     const Progress& progress) {
  const Environment environment = choices.options.environment.value_or(Environment());
  FP_ASSIGN_OR_RETURN(const MachineDatabases machine, FindMachineDatabases(choices.options));
  Options options = choices.options;
  options.device = machine.device.ExactName();
  options.use_databases = false;
  FP_RETURN_IF_ERROR(OpenRanker(options, notify).status());  // which renews a calibration of an earlier release
  FP_ASSIGN_OR_RETURN(const std::string folder, MeasuredFolder(environment));
  const FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;

  if (!HasMoreToLearn(choices.options)) return std::nullopt;
  const std::string path = CalibrationPath(environment, machine.model, machine.device.architecture);
  const std::string present = DescribeSources(machine);
  absl::StatusOr<CalibrationResult> result = LearnAndKeep({}, false, choices, notify, progress);
  // Files that cannot be learned are not tried again at each start.
  if (absl::IsInvalidArgument(result.status())) FP_RETURN_IF_ERROR(Keep(SourcesPath(path), present));
  return result;
}

absl::StatusOr<std::vector<std::string>> ResetCalibrations(const Options& options) {
  std::string prefix;
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
    FP_ASSIGN_OR_RETURN(const Device device, devices.Find(options.device));
    prefix = device.architecture + "-";
  }
  std::string suffix(kCalibrationSuffix);
  if (!options.catalog.empty()) {
    const std::vector<CatalogueInfo> built_in = BuiltInCatalogues();
    const auto catalogue = std::ranges::find(built_in, options.catalog, &CatalogueInfo::name);
    suffix.insert(0, "-" + (catalogue != built_in.end() ? catalogue->model : options.catalog));
  }
  const std::string folder =
      fs::path(CalibrationPath(options.environment.value_or(Environment()), "", "")).parent_path();
  if (!IsFolder(folder)) return std::vector<std::string>();
  FP_ASSIGN_OR_RETURN(std::vector<std::string> paths, ListFolder(folder));
  std::erase_if(
      paths, [&](const std::string& path) { return !BaseName(path).starts_with(prefix) || !path.ends_with(suffix); });
  for (const std::string& path : paths) {
    if (std::remove(path.c_str()) != 0) return SystemError(path, "remove");
    FP_RETURN_IF_ERROR(Keep(SourcesPath(path), kChosenByUser));
  }
  return paths;
}

}  // namespace firstpick::workflows
