#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "output/problem_words.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/solver_words.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Diagnosis;
using workload::ProblemDiagnosis;
using workload::Record;
using workload::Verdict;
using workload::Workload;
using Steps = std::vector<Statement>;

// A change is advised when it saves a tenth of the whole workload's time.
constexpr double kWorthAChange = 0.9;
constexpr double kNaiveShareWorthAvoiding = 0.25;
constexpr double kBadChoice = 2;  // times as slow as the pick

// For a POSIX shell, or on Windows for PowerShell.
std::string WithVariables(const workload::Log& log, const std::vector<std::string>& settings,
                          std::string_view command = "PROGRAM") {
  std::string text;
  for (std::string_view setting : settings) {
    const std::string_view name = TakeUntil(setting, '=');
    text +=
        log.on_windows ? absl::StrFormat("$env:%s='%s'; ", name, setting) : absl::StrFormat("%s=%s ", name, setting);
  }
  return text.append(command);
}

std::string SettingFlags(const Workload& work) {
  const MiopenBuild& library = work.ranker.miopen_build();
  return absl::StrFormat("--device %s%s", work.ranker.device().ExactName(), library.has_ck ? "" : " --without ck");
}

std::string ExplainCommandLine(const Workload& work, const ProblemDiagnosis& problem) {
  if (problem.record == Record::kNotNeeded) {
    return absl::StrFormat("firstpick explain --device %s --catalog %s %s", work.ranker.device().ExactName(),
                           ShellWord(work.ranker.catalog(OperationOf(problem.logged->problem))),
                           FormatKey(problem.logged->problem));
  }
  return absl::StrFormat("firstpick explain %s --miopen-version %s %s", SettingFlags(work),
                         FormatVersion(work.ranker.miopen_version(), work.ranker.miopen_build()),
                         FormatKey(problem.logged->problem));
}

// With the flags that made this report what it is, so that the advised command sees the same.
std::string ExportCommandLine(const Workload& work) {
  std::string text =
      absl::StrFormat("firstpick export %s --out miopen-db %s", ShellWord(work.log.path), SettingFlags(work));
  for (const std::string& size : work.log.dynamic_sizes) text += " --dim " + ShellWord(size);
  for (const Database& database : work.ranker.engine(Operation::kConvolution).databases()) {
    text += " --db " + ShellWord(database.records->path());
  }
  const Limits& limits = work.limits;
  if (limits.max_workspace_bytes) absl::StrAppendFormat(&text, " --max-workspace %d", *limits.max_workspace_bytes);
  if (limits.deterministic) text += " --deterministic";
  for (const std::string& solver : limits.excluded) text += " --exclude " + ShellWord(solver);
  return text + " --all";
}

void AdviseOnExport(const Workload& work, Steps& steps) {
  const std::string text = absl::StrFormat(
      "%s the picks where MIOpen reads them, with `firstpick export`. That covers only the logged sizes, and has no "
      "effect under torch.backends.cudnn.benchmark = True.",
      work.log.on_windows ? "Write" : "Or write");
  if (!work.build.ok()) {
    steps.push_back(
        {text + " It needs a log that names MIOpen's build, such as this writes:", LoggingCommand(work.log)});
  } else if (work.log.path == "-") {
    steps.push_back({text + " Give it this log as a file."});
  } else {
    steps.push_back({text, ExportCommandLine(work)});
  }
}

// The variables that turn off the naive solvers, but for those that some logged problem cannot do without.
std::vector<std::string> NaiveSwitches(const Workload& work) {
  std::set<Direction> searched;
  std::set<Direction> needed;
  const auto direction = [](const workload::LoggedProblem& logged) {
    return std::get<Convolution>(logged.problem).direction;
  };
  for (const ProblemDiagnosis& problem : work.diagnosis.problems) {
    if (problem.searches) searched.insert(direction(*problem.logged));
    if (problem.naive_only) needed.insert(direction(*problem.logged));
  }
  for (const workload::WarningDiagnosis& judged : work.diagnosis.warnings) {
    if (judged.best_fitting && workload::IsNaive(*judged.best_fitting->solver))
      needed.insert(direction(*judged.logged));
  }
  std::vector<std::string> switches;
  for (const Direction each : searched) {
    constexpr std::array kNames = {"FWD", "BWD", "WRW"};
    if (!needed.contains(each))
      switches.push_back(
          absl::StrFormat("MIOPEN_DEBUG_CONV_DIRECT_NAIVE_CONV_%s=0", kNames[static_cast<size_t>(each)]));
  }
  return switches;
}

void AdviseOnNaiveTiming(const Workload& work, Steps& steps) {
  const workload::SearchCost& cost = work.diagnosis.search;
  if (cost.needless_naive_ms <= kNaiveShareWorthAvoiding * cost.total_ms()) return;
  const std::string rest = FormatDuration(cost.total_ms() - cost.needless_naive_ms);
  if (!work.habits.skips_naive) {
    steps.push_back(
        {absl::StrFormat("Or move to ROCm 7.14 (MIOpen 3.5.2) or newer, if it supports your GPU and program. It does "
                         "not time the naive solver where another applies, which cuts this search to about %s. One "
                         "image decoder's first run on a Radeon fell from 37 minutes to one.",
                         rest)});
  }
  if (const std::vector<std::string> switches = NaiveSwitches(work); !switches.empty()) {
    steps.push_back(
        {"Or turn the naive solver off, which shortens the search and keeps its choices. A layer that is not in this "
         "log and has no other solver will then fail.",
         WithVariables(work.log, switches)});
  }
}

void AdviseOnSearch(const Workload& work, Steps& steps) {
  const std::vector<ProblemDiagnosis>& problems = work.diagnosis.problems;
  const bool searches = std::ranges::count(problems, true, &ProblemDiagnosis::searches) > 0;
  const bool missing = std::ranges::any_of(problems, [](const ProblemDiagnosis& problem) {
    return problem.record == Record::kMissing && (problem.searches || !problem.choice);
  });
  const bool chose_badly = std::ranges::any_of(problems, [](const ProblemDiagnosis& problem) {
    return problem.choice && problem.choice->slowdown > kBadChoice;
  });
  if (work.log.ran_on_picks || !(searches || missing || chose_badly)) return;
  if (!work.log.on_windows) {
    steps.push_back(
        {searches ? "Run the program on firstpick's picks. That ends the long search for every size, logged or not."
                  : "Run the program on firstpick's picks, in place of MIOpen's own.",
         "firstpick exec -- PROGRAM"});
  }
  if (missing) AdviseOnExport(work, steps);
  if (work.habits.ignores_records) steps.emplace_back("Let MIOpen use its records: unset MIOPEN_FIND_MODE.");
  if (!searches) return;
  steps.push_back(
      {"Or have MIOpen guess in place of searching. It starts much sooner, but its guess is often twice as slow as the "
       "best solver, on every call.",
       WithVariables(work.log, {"MIOPEN_FIND_MODE=FAST"})});
  AdviseOnNaiveTiming(work, steps);
}

// As it applies to the costliest problem that gains much by it.
std::string NameChange(const Diagnosis& diagnosis, const std::string& name) {
  for (const ProblemDiagnosis& problem : diagnosis.problems) {
    const auto change = std::ranges::find(problem.changes, name, &workload::Change::name);
    if (change != problem.changes.end()) return DescribeChange(problem.logged->problem, *change);
  }
  return name;
}

void AdviseOnCrash(const Workload& work, const workload::Activity& activity, Steps& steps) {
  const auto died =
      std::ranges::find(work.diagnosis.problems, &work.log.problems[*activity.problem], &ProblemDiagnosis::logged);
  if (died->record == Record::kNotNeeded) return;
  const auto culprit = std::ranges::find_if(
      died->solutions, [&](const Solution& each) { return each.solver->IsCalled(activity.solver); });
  if (culprit != died->solutions.end()) {
    const Solver& solver = *culprit->solver;
    constexpr std::array kAlgorithms = {"GEMM", "DIRECT", "FFT", "WINOGRAD", "IMPLICIT_GEMM"};
    const std::string variable = solver.disabled_by.empty() ? std::string("MIOPEN_DEBUG_CONV_") +
                                                                  kAlgorithms[static_cast<size_t>(solver.algorithm)]
                                                            : solver.disabled_by.front();
    const auto rival = std::ranges::find_if(died->solutions, [&](const Solution& each) {
      return solver.disabled_by.empty() ? each.solver->algorithm != solver.algorithm
                                        : std::ranges::count(each.solver->disabled_by, variable) == 0;
    });
    if (rival != died->solutions.end()) {
      steps.push_back(
          {absl::StrFormat("Turn %s off. That problem then has %s (%s).", solver.name, rival->solver->Label(),
                           IsMeasured(rival->source) ? FormatMilliseconds(rival->time_ms) : DescribeInterval(*rival)),
           WithVariables(work.log, {variable + "=0"})});
    }
  }
  if (const absl::StatusOr<std::string> command = FormatDriverCommand(died->logged->problem); command.ok()) {
    steps.push_back(
        {"A GPU reports its faults late, so an earlier kernel may be to blame. See whether that problem "
         "fails alone; if so, this is the command for a bug report.",
         "MIOpenDriver " + *command + " -V 0"});
  }
}

// The rules are sure that tiles let a solver in, even where its time is in doubt.
void AdviseOnTiles(const Diagnosis& diagnosis, Steps& steps) {
  const auto problem = std::ranges::find_if(diagnosis.problems,
                                            [](const ProblemDiagnosis& each) { return each.experiment.has_value(); });
  if (problem == diagnosis.problems.end() || diagnosis.Share(*problem) < 1 - kWorthAChange) return;
  const workload::Change& change = *problem->experiment;
  const absl::StatusOr<std::string> whole = FormatDriverCommand(problem->logged->problem);
  const absl::StatusOr<std::string> tile = FormatDriverCommand(change.problem);
  if (!whole.ok() || !tile.ok() || problem->record == Record::kNotNeeded) return;
  steps.push_back(
      {absl::StrFormat(
           "Time the layer (%s) with %s: %s takes those, and not the whole. The estimates cannot tell which "
           "is faster. Tiles win if %d times the second command's time, and %s for copies, is less than the first's.",
           DescribeLayer(*problem->logged), DescribeChange(problem->logged->problem, change),
           change.gained.front().solver->Label(), change.parts, FormatMilliseconds(change.copies_ms)),
       absl::StrFormat("MIOpenDriver %s -t 1 -V 0; MIOpenDriver %s -t 1 -V 0", *whole, *tile)});
}

void AdviseOnProblems(const Workload& work, Steps& steps) {
  const Diagnosis& diagnosis = work.diagnosis;
  int64_t wanted_bytes = 0;
  for (const workload::WarningDiagnosis& judged : diagnosis.warnings) {
    if (judged.verdict < Verdict::kUnknown) wanted_bytes = std::max(wanted_bytes, judged.warning->required_bytes);
  }
  if (wanted_bytes > 0) {
    steps.push_back(
        {absl::StrFormat("Have the program give MIOpen %s of workspace: the lack of it costs faster solvers.",
                         FormatBytes(wanted_bytes))});
  }
  const auto naive = std::ranges::find(diagnosis.problems, true, &ProblemDiagnosis::naive_only);
  if (naive != diagnosis.problems.end()) {
    steps.push_back(
        {absl::StrFormat("Reshape the layers that only the naive kernel takes. The costliest has %s of the time.",
                         FormatPercent(diagnosis.Share(*naive))),
         ExplainCommandLine(work, *naive)});
  }
  if (diagnosis.problems.back().time_ms() == 0) {
    steps.push_back({"See why some problems have no solver.", ExplainCommandLine(work, diagnosis.problems.back())});
  }
  for (const workload::WholeChange& change : diagnosis.changes) {
    if (change.total_ms > kWorthAChange * diagnosis.total_ms) break;
    steps.push_back(
        {absl::StrFormat("Try %s, if the model allows it: an estimated %s less time in the calls, with its copies.",
                         NameChange(diagnosis, change.name), FormatPercent(1 - change.total_ms / diagnosis.total_ms))});
  }
  AdviseOnTiles(diagnosis, steps);
  const auto slow = std::ranges::find_if(diagnosis.problems, [&](const ProblemDiagnosis& problem) {
    return problem.logged->tuned && IsSlow(diagnosis, problem);
  });
  if (slow == diagnosis.problems.end()) return;
  steps.push_back({absl::StrFormat(
      "Tune %s again, or report it to the library's makers: it has %s of the time, and "
      "takes %.0f times what the device's peak allows.",
      FormatKey(slow->logged->problem), FormatPercent(diagnosis.Share(*slow), 0), slow->times_roofline)});
}

void AdviseOnPredictions(const Workload& work, Steps& steps) {
  const auto predicted = std::ranges::find(work.diagnosis.problems, Record::kPredicted, &ProblemDiagnosis::record);
  if (predicted == work.diagnosis.problems.end()) return;
  for (const Database& database : work.ranker.engine(Operation::kConvolution).databases()) {
    if (!database.records->HasPrediction(predicted->logged->problem)) continue;
    const std::string folder = std::filesystem::path(database.records->path()).parent_path();
    steps.push_back({"Some records are predictions. When there is time for MIOpen to measure them, take them out.",
                     "firstpick export --undo --out " + ShellWord(folder.empty() ? "." : folder)});
  }
}

}  // namespace

std::string LoggingCommand(const workload::Log& log) {
  return WithVariables(log, {"MIOPEN_ENABLE_LOGGING_CMD=1", "MIOPEN_LOG_LEVEL=5"}, "PROGRAM 2> run.log");
}

std::vector<Statement> ListNextSteps(const Workload& work) {
  Steps steps;
  const std::optional<workload::LoggedTrouble>& crash = work.log.crash;
  if (crash && crash->kind == workload::Trouble::kGpuFailed && crash->activity.problem) {
    AdviseOnCrash(work, crash->activity, steps);
  }
  if (steps.empty() && std::ranges::any_of(work.log.troubles, &workload::LoggedTrouble::IsFailure)) {
    steps.emplace_back("Mend the error above first. Any other steps take a working MIOpen for granted.");
  }
  if (work.InvolvesMiopen()) AdviseOnSearch(work, steps);
  AdviseOnProblems(work, steps);
  AdviseOnPredictions(work, steps);
  if (steps.empty())
    steps.emplace_back(work.InvolvesMiopen() ? "Nothing: no search is due, and no large gain is in sight."
                                             : "Nothing: no large gain is in sight.");
  return steps;
}

}  // namespace firstpick::output
