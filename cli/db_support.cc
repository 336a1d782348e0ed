#include "cli/db_support.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/db_files.h"
#include "firstpick/catalogues.h"
#include "workflows/measured_file.h"

namespace firstpick::cli {
namespace {

// The version under which a sample of the records has the fewest faults fits best.
workflows::VersionFit FitOf(const DbDocument& document) {
  return [&document](const Ranker& ranker) {
    constexpr size_t kSample = 4000;
    DbDocument sample;
    for (size_t i = 0; i < document.records.size(); i += 1 + document.records.size() / kSample) {
      sample.records.push_back(document.records[i]);
    }
    const RankEngine& engine = ranker.engine(Operation::kConvolution);
    return -std::ssize(Audit(sample, {.solvers = engine.solvers(),
                                      .version = ranker.miopen_version(),
                                      .engine = &engine,
                                      .kinds = FindingKinds::Faults(),
                                      .rejections_explained = 0}));
  };
}

std::string SystemDbFolder() {
  const std::vector<std::string> folders = Environment::OfThisProcess().SystemDbFolders();
  const auto found = std::ranges::find_if(folders, IsFolder);
  return found != folders.end() ? *found : "";
}

}  // namespace

AuditBasis Auditing::Basis(FindingKinds kinds) const {
  const RankEngine* const engine = ranker ? &ranker->engine(Operation::kConvolution) : nullptr;
  return {engine != nullptr ? engine->solvers() : solvers, version, engine, perf_db_paths.empty() ? nullptr : &perf_db,
          kinds};
}

absl::StatusOr<Auditing> CatalogueAlone(const SharedFlags& flags, std::optional<Version> version) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(
      const auto catalogue,
      LoadCatalogue(flags.catalog.empty() ? BuiltInCatalogues().front().name : flags.catalog, flags.rules, devices));
  Auditing auditing;
  if (version) {
    auditing.version = std::min(*version, kMiopenVersions.back());
    if (std::ranges::count(kMiopenVersions, *auditing.version) == 0) {
      return BadInput("the catalogue does not describe MIOpen %s", FormatVersion(*version));
    }
  }
  for (const rules::SolverRule& rule : catalogue->rules()) {
    auditing.solvers.emplace_back(rule.solver).name = rule.NameIn(version.value_or(kMiopenVersions.back()));
  }
  return auditing;
}

void AuditFlags::AddTo(Command& command) {
  shared.AddCatalogueFlags(command);
  command.flags.insert(
      command.flags.end(),
      {{"--model", "FILE", "A model from `train`, in place of the built-in ones.", &shared.model},
       {"--no-model", "", "Use no model, and so look for no omitted solver.", &shared.no_model},
       {"--perf-db", "FILE", "A perf-db, text or SQLite. Repeatable. Default: those named like FILE.", &perf_dbs},
       {"--no-perf-db", "", "Use no perf-db.", &no_perf_db},
       {"--no-db", "", "No effect: no other find-db is ever read.", &shared.no_db},
       {"--ignore", "KIND", "Pass over one kind of finding. Repeatable.", &ignored}});
}

absl::StatusOr<FindingKinds> AuditFlags::Kinds() const {
  FindingKinds kinds = FindingKinds::All();
  for (const std::string& name : ignored) {
    const std::optional<FindingKind> kind = ParseEnum<FindingKind>(kFindingKindNames, name);
    if (!kind) return BadInput("--ignore: %s", UnknownName("kind", name, kFindingKindNames));
    kinds.Set(*kind, false);
  }
  return kinds;
}

absl::StatusOr<Auditing> AuditFlags::Open(const DbDocument& document, FindingKinds kinds, bool needs_device) const {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile name = DescribeDbFile(document.path, devices);
  Auditing auditing;
  if (!needs_device && shared.device.empty() && !name.device) {
    PrintNote(document.path + ": no device in its name and no --device, so the rules are not applied");
    FP_ASSIGN_OR_RETURN(const Options options, shared.ToOptions());
    FP_ASSIGN_OR_RETURN(auditing,
                        CatalogueAlone(shared, shared.miopen_version.empty() ? name.version : options.miopen_version));
  } else {
    FP_ASSIGN_OR_RETURN(const workflows::Choices choices, shared.ToChoices());
    FP_ASSIGN_OR_RETURN(const Options options, OptionsForFile(document.path, choices, FitOf(document), PrintNote));
    FP_ASSIGN_OR_RETURN(auditing.ranker, workflows::OpenRanker(options, PrintNote));
    auditing.version = auditing.ranker->miopen_version();
  }
  if (no_perf_db || !kinds.Has(FindingKind::kMissingTuning)) return auditing;
  for (const std::string& path : perf_dbs.empty() ? PerfDbsOf(document.path, SystemDbFolder()) : perf_dbs) {
    absl::Status added = auditing.perf_db.Add(path);
    if (added.ok()) {
      auditing.perf_db_paths.push_back(path);
    } else if (perf_dbs.empty()) {
      PrintNote(MessageOf(added));
    } else {
      return added;
    }
  }
  for (const std::string& note : auditing.perf_db.notes()) PrintNote(note);
  return auditing;
}

absl::StatusOr<LockedDb> LockOutput(const std::string& path) {
  if (path == "-" || path.ends_with(".bz2")) return BadInput("--out %s: name a plain text file", Quoted(path));
  return LockedDb::Acquire(path);
}

void CarryPredictions(const DbDocument& document, const std::string& output, std::vector<DbRecord>& records) {
  if (document.predictions.empty()) return;
  if (!IsSameFile(document.path, output)) {
    return PrintNote(absl::StrFormat("%s: left out the predictions of %s; `export` writes them anew", document.path,
                                     Counted(std::ssize(document.predictions), "record", "records")));
  }
  std::set<std::string> taken;
  for (const DbRecord& record : records) {
    if (!record.entries.empty()) taken.insert(FormatKey(record.problem));
  }
  for (const DbRecord& prediction : document.predictions) {
    if (taken.insert(FormatKey(prediction.problem)).second) records.push_back(prediction);
  }
}

absl::StatusOr<int64_t> WriteRecords(const LockedDb& output, std::span<const DbRecord> records) {
  std::string text;
  for (const DbRecord& record : records) AppendRecord(text, record);
  FP_RETURN_IF_ERROR(output.Replace(text));
  return std::ranges::count(text, '\n');
}

std::string DriverCommandOf(std::string_view key) {
  const absl::StatusOr<Problem> problem = ParseKey(key);
  const absl::StatusOr<std::string> command = problem.ok() ? FormatDriverCommand(*problem) : problem.status();
  return command.ok() ? "MIOpenDriver " + *command : "";
}

}  // namespace firstpick::cli
