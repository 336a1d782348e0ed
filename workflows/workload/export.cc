#include "workflows/workload/export.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/locked_db.h"
#include "engine/db/predictions.h"

namespace firstpick::workload {
namespace {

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

std::string FormatRecord(const ProblemDiagnosis& diagnosed, std::span<const WarningDiagnosis> warnings) {
  const Problem& problem = diagnosed.logged->problem;
  std::vector<std::string> entries;
  for (const Solution& solution : diagnosed.solutions) {
    EntryText entry{solution.solver->name, solution.time_ms, solution.workspace_bytes};
    // Where MIOpen itself asked for more than the formula gives, it is right.
    for (const WarningDiagnosis& judged : warnings) {
      if (judged.logged != diagnosed.logged || judged.skipped->solver != solution.solver) continue;
      entry.workspace_bytes = std::max(entry.workspace_bytes, judged.warning->required_bytes);
    }
    entries.push_back(FormatEntry(entry, solution.solver->algorithm, problem));
  }
  return absl::StrFormat("%s=%s\n", FormatKey(problem), Join(entries, ";"));
}

Outcome Decide(const ProblemDiagnosis& problem, bool all, bool in_file) {
  if (problem.record == Record::kNotNeeded) return Outcome::kNotConvolution;
  if (in_file || problem.record == Record::kUser || problem.record == Record::kSystem) return Outcome::kHasRecord;
  if (problem.solutions.empty()) return Outcome::kNoSolver;
  return all || problem.confident ? Outcome::kExported : Outcome::kToTune;
}

}  // namespace

absl::StatusOr<std::vector<Outcome>> ExportPredictions(const Diagnosis& diagnosis, bool all,
                                                       const std::string& db_path) {
  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(db_path));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(const Predictions earlier, Predictions::Load(db_path));
  std::set<std::string> logged_keys;
  for (const ProblemDiagnosis& problem : diagnosis.problems) logged_keys.insert(FormatKey(problem.logged->problem));

  std::string text;
  std::set<std::string> keys_in_file;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    const bool predicted = earlier.Marks(line) && earlier.Strip(line).empty();
    if (predicted && logged_keys.contains(KeyOf(line))) continue;
    text += line;
    keys_in_file.insert(KeyOf(line));
  }

  // The earlier marks stay, since the earlier file does if the write fails.
  Predictions marks = earlier;
  std::vector<Outcome> outcomes;
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    outcomes.push_back(Decide(problem, all, keys_in_file.contains(FormatKey(problem.logged->problem))));
    if (outcomes.back() != Outcome::kExported) continue;
    const std::string record = FormatRecord(problem, diagnosis.warnings);
    marks.Add(record);
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    text += record;
  }
  if (text == before) return outcomes;
  // Marks go first: at no moment is there a prediction without one.
  FP_RETURN_IF_ERROR(marks.Save(db_path));
  FP_RETURN_IF_ERROR(db.Replace(text));
  return outcomes;
}

absl::StatusOr<int64_t> RemovePredictions(const std::string& db_path) {
  FP_ASSIGN_OR_RETURN(const LockedDb db, LockedDb::Acquire(db_path));
  FP_ASSIGN_OR_RETURN(const std::string before, db.ReadPlainText());
  FP_ASSIGN_OR_RETURN(const Predictions marks, Predictions::Load(db_path));
  std::string text;
  int64_t removed = 0;
  for (std::string_view rest = before; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    removed += marks.Marks(line) ? 1 : 0;
    text += marks.Strip(line);
  }
  if (removed > 0) FP_RETURN_IF_ERROR(db.Replace(text));
  const std::string side_file = Predictions::PathFor(db_path);
  std::error_code error;
  std::filesystem::remove(side_file, error);
  if (error) return BadInput("%s: cannot remove: %s", side_file, error.message());
  return removed;
}

}  // namespace firstpick::workload
