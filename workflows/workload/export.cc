#include "workflows/workload/export.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/locked_db.h"
#include "engine/db/side_file.h"
#include "engine/db/store.h"
#include "engine/io/file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/origin.h"
#include "firstpick/catalogues.h"

namespace firstpick::workload {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTuneFile = "firstpick-tune.txt";
constexpr std::string_view kTuneHeading =
    "# Problems whose pick is not sure, those with the most time first. Each command leaves a record.";

// Removes a line from `rest`, and returns it with its ending.
std::string_view TakeLine(std::string_view& rest) {
  const std::string_view before = rest;
  TakeUntil(rest, '\n');
  return before.substr(0, before.size() - rest.size());
}

std::string KeyOf(std::string_view line) {
  ConsumePrefix(line, "\xEF\xBB\xBF");
  return std::string(Trim(TakeUntil(line, '=')));
}

// A time that Find gave without a search may be MIOpen's guess, or an earlier prediction.
bool IsMeasured(const Solution& solution, const LoggedProblem& logged) {
  return solution.source == Source::kUserDb && solution.borrowing == Borrowing::kNone &&
         (logged.searched || !logged.chosen);
}

// The rules may lack a solver that the library has, and the naive one can be hundreds of times slower.
bool IsGuessedNaive(const Solution& solution, const LoggedProblem& logged) {
  return IsNaive(*solution.solver) && !IsMeasured(solution, logged);
}

std::string FormatRecord(const ProblemDiagnosis& diagnosed, std::span<const WarningDiagnosis> warnings) {
  const Problem& problem = diagnosed.logged->problem;
  std::vector<std::string> entries;
  double time_ms = 0;
  for (const Solution& solution : diagnosed.solutions) {
    if (IsGuessedNaive(solution, *diagnosed.logged)) continue;
    // MIOpen goes by the times alone, but a doubtful estimate may stand behind a longer measurement.
    time_ms = std::max(solution.time_ms, time_ms * 1.001);
    const std::string label = solution.solver->Label();
    EntryText entry{label, time_ms, solution.workspace_bytes};
    // Where MIOpen itself asked for more than the formula gives, it is right.
    for (const WarningDiagnosis& judged : warnings) {
      if (judged.logged != diagnosed.logged || judged.skipped->solver != solution.solver) continue;
      entry.workspace_bytes = std::max(entry.workspace_bytes, judged.warning->required_bytes);
    }
    entries.push_back(FormatEntry(entry, solution.solver->algorithm, problem).append(kPredictionMark));
  }
  return absl::StrFormat("%s=%s\n", FormatKey(problem), Join(entries, ";"));
}

// Whether the log shows MIOpen choosing a solver that the rules neither offer nor veto, which a record would hide.
bool LibraryKnowsBetter(const LoggedProblem& logged, const Ranker& ranker) {
  if (!logged.chosen) return false;
  const Rules& rules = ranker.engine(Operation::kConvolution).rules();
  const std::optional<uint32_t> known = FindSolver(rules.solvers(), logged.chosen->solver);
  if (known && rules.Vetoes(Canonical(logged.problem))[*known]) return false;
  return std::ranges::none_of(ranker.Rank(logged.problem).value(), [&](const Solution& solution) {
    return solution.solver->IsCalled(logged.chosen->solver);
  });
}

enum class InFile : uint8_t { kNothing, kPrediction, kRecord };

// The system's database may not be at hand, but a Find that did not search has found a record.
bool FoundRecord(const LoggedProblem& logged, const SearchHabits& habits) {
  return logged.chosen && !logged.searched && logged.timed.empty() && !habits.guesses;
}

// Only a search, or a guess in its place, shows that the system's database has no record.
bool MayHideRecord(const LoggedProblem& logged, const Workload& work) {
  return !work.HasDatabase(Source::kSystemDb) && !logged.searched && !(logged.chosen && work.habits.guesses);
}

// MIOpen reads one user database, so a record in another is no reason to leave a problem out.
Outcome Decide(const ProblemDiagnosis& problem, const Workload& work, bool all, InFile in_file) {
  if (problem.record == Record::kNotNeeded) return Outcome::kNotConvolution;
  if (in_file == InFile::kRecord || problem.record == Record::kSystem) return Outcome::kHasRecord;
  if (in_file == InFile::kNothing && problem.record == Record::kMissing && !work.HasDatabase(Source::kSystemDb) &&
      FoundRecord(*problem.logged, work.habits)) {
    return Outcome::kHasRecord;
  }
  if (problem.solutions.empty()) return Outcome::kNoSolver;
  const Solution& pick = problem.solutions.front();
  if (IsGuessedNaive(pick, *problem.logged) || LibraryKnowsBetter(*problem.logged, work.ranker))
    return Outcome::kToMeasure;
  const bool is_sure = problem.confident && !MayHideRecord(*problem.logged, work);
  return all || is_sure || IsMeasured(pick, *problem.logged) ? Outcome::kExported : Outcome::kToTune;
}

absl::Status CheckOriginOf(const std::string& db_path, const Ranker& ranker) {
  if (!PathExists(db_path)) return absl::OkStatus();
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile file = DescribeDbFile(db_path, devices);
  absl::Status fits = CheckDevice(file, ranker.device());
  fits.Update(CheckCatalogue(file, Operation::kConvolution, ranker.catalog(Operation::kConvolution)));
  return fits.ok() ? fits : WithContext(db_path, fits);
}

absl::StatusOr<std::vector<Outcome>> ExportPredictions(const Workload& work, bool all, const std::string& db_path) {
  const Diagnosis& diagnosis = work.diagnosis;
  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(db_path, {.inputs = {work.log.path}}));
  FP_RETURN_IF_ERROR(CheckOriginOf(db_path, work.ranker));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(const SideFile marks, SideFile::Load(db_path));
  std::map<std::string, InFile> in_file;  // by the keys of the log
  for (const ProblemDiagnosis& problem : diagnosis.problems)
    in_file[FormatKey(problem.logged->problem)] = InFile::kNothing;

  std::string text;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    const InFile held = marks.Strip(line).empty() ? InFile::kPrediction : InFile::kRecord;
    const auto logged = in_file.find(KeyOf(line));
    if (logged != in_file.end()) logged->second = std::max(logged->second, held);
    if (logged == in_file.end() || held == InFile::kRecord) text += marks.WithOwnMarks(line);
  }

  std::vector<Outcome> outcomes;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    outcomes.push_back(Decide(problem, work, all, in_file[FormatKey(problem.logged->problem)]));
    if (outcomes.back() != Outcome::kExported) continue;
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    text += FormatRecord(problem, diagnosis.warnings);
  }
  if (text != before) FP_RETURN_IF_ERROR(db.Replace(text));
  return outcomes;
}

bool HasPredictions(const std::string& path) {
  if (PathExists(SideFile::PathFor(path))) return true;
  const auto look = [](const Line& line) {
    return SideFile().Marks(line.text) ? absl::CancelledError() : absl::OkStatus();
  };
  return absl::IsCancelled(ForEachLine(path, look, {}, kDatabaseLimits));
}

// A driver command that times the problem's solvers and so leaves a record; a comment if there is none.
std::string TuningCommand(const Problem& problem) {
  const absl::StatusOr<std::string> command = FormatDriverCommand(problem);
  return command.ok() ? absl::StrFormat("MIOpenDriver %s -t 1 -V 0", *command)
                      : absl::StrFormat("# %s", command.status().message());
}

// Other logs' commands stay, after this one's.
absl::Status MergeTuneList(const Exported& exported) {
  const std::vector<ProblemDiagnosis>& problems = exported.work->diagnosis.problems;
  std::string text;
  std::set<std::string> own_commands;
  for (size_t i = 0; i < problems.size(); ++i) {
    const std::string& command = *own_commands.insert(TuningCommand(problems[i].logged->problem)).first;
    if (exported.outcomes[i] == Outcome::kToTune || exported.outcomes[i] == Outcome::kToMeasure) text += command + '\n';
  }
  std::error_code error;
  if (text.empty() && !fs::exists(exported.tune_path, error)) return absl::OkStatus();
  FP_ASSIGN_OR_RETURN(const LockedDb list, LockedDb::Acquire(exported.tune_path, {.kind = FileKind::kList}));
  FP_ASSIGN_OR_RETURN(const std::string before, list.ReadPlainText());
  for (std::string_view rest = WithoutSeal(FileKind::kList, before); !rest.empty();) {
    const std::string line(Trim(TakeUntil(rest, '\n')));
    if (!line.empty() && line != kTuneHeading && !own_commands.contains(line)) text += line + '\n';
  }
  if (!text.empty()) return list.Replace(Sealed(FileKind::kList, absl::StrFormat("%s\n%s", kTuneHeading, text)));
  fs::remove(exported.tune_path, error);
  return error ? BadInput("%s: cannot remove: %s", exported.tune_path, error.message()) : absl::OkStatus();
}

void NoteRisks(const Exported& exported, const workflows::Notify& notify) {
  const Workload& work = *exported.work;
  for (size_t i = 0; i < exported.outcomes.size(); ++i) {
    const ProblemDiagnosis& problem = work.diagnosis.problems[i];
    const Outcome outcome = exported.outcomes[i];
    if (MayHideRecord(*problem.logged, work) &&
        (outcome == Outcome::kExported || (outcome == Outcome::kToTune && problem.confident))) {
      notify(
          "no system find-db was read, and a prediction would hide its record, so only --all writes one for a problem "
          "that the log shows no search for; name its folder with --db");
      break;
    }
  }
  for (const Database& database : work.ranker.engine(Operation::kConvolution).databases()) {
    const std::string& path = database.records->path();
    if (std::error_code ignored; database.source != Source::kUserDb || database.records->size() == 0 ||
                                 fs::equivalent(path, exported.db_path, ignored)) {
      continue;
    }
    notify(absl::StrFormat(
        "MIOpen reads one user find-db, and will not see the other problems of %s; `db merge` can add them to %s", path,
        exported.db_path));
  }
  if (work.log.Has(Trouble::kCompilationFailed) && exported.Count(Outcome::kExported) > 0) {
    notify(
        "the log shows a kernel that failed to compile, and MIOpen tries no other solver of a record; leave that "
        "solver out with --exclude");
  }
  if (work.habits.ignores_records) {
    notify("MIOPEN_FIND_MODE=NORMAL searches in spite of a record; unset it");
  }
}

}  // namespace

absl::StatusOr<Exported> Export(Log log, WorkloadRequest request, bool all, const workflows::Notify& notify) {
  // A program fails if its record's solver does not compile: MIOpen tries no other. Its default search compiles every
  // dynamic solver and no other, so with these alone a record fails only where the search would have.
  request.choices.limits.no_compile = true;
  Exported exported;
  FP_ASSIGN_OR_RETURN(exported.work, OpenWorkload(std::move(log), request, notify));
  const Workload& work = *exported.work;
  if (!work.ranker.catalogue_info(Operation::kConvolution).has_miopen_files) {
    return BadInput("MIOpen can run only the solvers of the miopen catalogue, on an AMD device");
  }
  FP_ASSIGN_OR_RETURN(const Build build, work.build);
  if (build.version < kMiopenVersions.front()) {
    return BadInput("cannot export for MIOpen %s: the oldest known is %s", FormatVersion(build.version),
                    FormatVersion(kMiopenVersions.front()));
  }
  std::error_code error;
  fs::create_directories(request.export_folder, error);
  const fs::path folder = error ? fs::path() : fs::canonical(request.export_folder, error);
  if (error) return BadInput("%s: cannot make the folder: %s", request.export_folder, error.message());
  exported.folder = folder;
  exported.db_path = folder / UserFindDbName(work.file_base, build);
  exported.tune_path = folder / kTuneFile;

  FP_RETURN_IF_ERROR(CheckOutput({exported.tune_path, FileKind::kList, {work.log.path}}));
  FP_ASSIGN_OR_RETURN(exported.outcomes, ExportPredictions(work, all, exported.db_path));
  // Release cdae1a6 exported configurations that nothing had shown to beat MIOpen's default.
  const std::string perf_db = folder / absl::StrFormat("%s.HIP.%s.udb.txt", work.file_base, build.suffix);
  if (PathExists(perf_db) && HasPredictions(perf_db)) FP_RETURN_IF_ERROR(RemovePredictions(perf_db).status());
  FP_RETURN_IF_ERROR(MergeTuneList(exported));
  NoteRisks(exported, notify);
  return exported;
}

absl::StatusOr<int64_t> UndoExport(const std::string& folder) {
  FP_ASSIGN_OR_RETURN(const std::vector<std::string> paths, ListFolder(folder));
  int64_t removed = 0;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (BaseName(path) == kTuneFile && CheckOutput({path, FileKind::kList}).ok()) fs::remove(path, ignored);
    const bool is_find_db = path.ends_with("fdb.txt");
    if (!(is_find_db || path.ends_with(".udb.txt")) || !HasPredictions(path)) continue;
    FP_ASSIGN_OR_RETURN(const int64_t count, RemovePredictions(path));
    removed += is_find_db ? count : 0;
  }
  return removed;
}

}  // namespace firstpick::workload
