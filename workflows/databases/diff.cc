#include "workflows/databases/diff.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "engine/base/median.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"
#include "engine/miopen/origin.h"
#include "workflows/databases/audit.h"
#include "workflows/databases/perf_dbs.h"
#include "workflows/databases/perf_diff.h"

namespace firstpick {
namespace {

using enum FindingKind;

std::string ShapeOf(const Problem& problem) {
  if (const auto* const declared = std::get_if<Declared>(&problem)) return std::string(declared->operation());
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return "GEMM";
  constexpr std::array<std::string_view, 3> kDirections = {"forward", "backward data", "backward weights"};
  const bool is_3x3 = p->filter.h == 3 && p->filter.w == 3;
  const std::string_view filter = p->filter.volume() == 1 ? "1x1" : is_3x3 ? "3x3" : "other filter";
  const std::string_view groups = p->groups == 1 ? "" : p->groups == p->c ? " depthwise" : " grouped";
  return absl::StrFormat("%s%s%s, %s %s", filter, groups, p->stride.volume() > 1 ? " strided" : "",
                         LayoutName(p->x.layout, p->dims), kDirections[static_cast<size_t>(p->direction)]);
}

struct Timed {
  Winner AsWinner() const { return {std::string(solver), time_ms}; }

  std::string_view solver;
  std::string_view identity;  // the solver's newest name
  double time_ms = 0;
  bool is_possible = true;
  std::optional<FindingKind> cannot_run = {};  // why not
};
using Times = std::vector<Timed>;

const Timed* FindTimed(const Times& times, std::string_view identity) {
  const auto found = std::ranges::find(times, identity, &Timed::identity);
  return found != times.end() ? &*found : nullptr;
}

// One file, as a repair would judge it.
class Side {
 public:
  explicit Side(const AuditSubject& subject)
      : subject_(subject), faults_(document(), subject.judge, subject.kinds.WithoutDoubts()) {
    for (uint32_t line = 0; line < document().size(); ++line) {
      if (IsRecord(line)) lines_.emplace(document()[line].key, line);
    }
  }

  const DbDocument& document() const { return *subject_.document; }
  bool IsRecord(size_t line) const {
    using enum DbDocument::Standing;
    return document()[line].counts() && document()[line].standing != kPrediction;
  }

  // The line of this very key, or else of its twin.
  std::optional<uint32_t> Find(std::string_view key) {
    if (const auto found = lines_.find(key); found != lines_.end()) return found->second;
    if (!key.starts_with("gemm-")) return std::nullopt;
    if (twins_.empty()) {
      for (const auto& [stated, line] : lines_) twins_.emplace(CanonicalKey(stated), line);
    }
    const auto found = twins_.find(CanonicalKey(key));
    return found != twins_.end() ? std::optional(found->second) : std::nullopt;
  }

  // The fastest first.
  Times Read(size_t line) {
    const std::span<const Finding> faults = faults_.Check(line);
    Times times;
    for (const EntryText& entry : faults_.entries()) {
      if (entry.IsSkipped()) continue;
      const Solver* const solver = subject_.judge.SolverOf(entry.solver);
      Timed timed{entry.solver, solver != nullptr ? solver->aliases.front() : entry.solver, entry.time_ms};
      bool is_repeated = false;
      for (const Finding& fault : faults) {
        if (fault.solver != entry.solver || !fault.is_sure) continue;
        if (fault.kind == kImpossibleTime) timed.is_possible = false;
        if (fault.kind == kUnknownSolver || fault.kind == kRemovedSolver || fault.kind == kRejected) {
          timed.cannot_run = fault.kind;
        }
        const auto is_it = [&](const EntryText& other) { return solver->IsCalled(other.solver); };
        is_repeated |= fault.kind == kRenamedSolver && std::ranges::count_if(faults_.entries(), is_it) > 1;
      }
      if (!is_repeated) times.push_back(timed);
    }
    std::ranges::stable_sort(times, {}, [](const Timed& timed) { return timed.is_possible ? timed.time_ms : 0; });
    if (std::ranges::any_of(faults, [](const Finding& f) { return f.kind == kMalformed && f.is_sure; })) ++damaged_;
    return times;
  }
  // Of the line that was read last.
  const Problem* problem() const { return faults_.problem(); }

  void NoteOmissions(const workflows::Notify& notify) const {
    int64_t damaged = damaged_;
    for (size_t line = 0; line < document().size(); ++line) damaged += document()[line].counts() ? 0 : 1;
    if (damaged > 0) {
      notify(absl::StrFormat("%s: %s damaged or duplicate; see `db audit`", document().path(),
                             Counted(damaged, "line is", "lines are")));
    }
    if (const int64_t predicted = document().predicted_records(); predicted > 0) {
      notify(absl::StrFormat("%s: the predictions of %s are not compared", document().path(),
                             Counted(predicted, "record", "records")));
    }
  }

 private:
  static std::string CanonicalKey(std::string_view key) {
    const absl::StatusOr<Problem> problem = ParseKey(key);
    return problem.ok() ? FormatKey(Canonical(*problem)) : std::string(key);
  }

  const AuditSubject& subject_;
  Checker faults_;
  absl::flat_hash_map<std::string_view, uint32_t, ShortTextHash> lines_;
  std::map<std::string, uint32_t> twins_;
  int64_t damaged_ = 0;
};

// What MIOpen runs where the new file has no record: the system's winner, or else what its search finds.
class Fallback {
 public:
  Fallback(const AuditSubject& subject, std::optional<FindDb> system)
      : subject_(subject),
        omissions_(*subject.document, subject.judge, subject.kinds.Among({kOmittedSolver})),
        system_(std::move(system)) {}

  // Nothing unless it is known to be faster than the record's winner.
  std::optional<Change> Beating(size_t line, const Timed& winner) {
    const std::span<const Finding> omitted = omissions_.Check(line);
    const Problem& problem = *omissions_.problem();
    Change change{std::string((*subject_.document)[line].key), winner.AsWinner(), winner.AsWinner(),
                  Change::kAddedOverSystem, ShapeOf(problem)};
    if (const std::optional<FindDb::Record> record = system_ ? system_->Find(problem) : std::nullopt) {
      for (const FindDb::Entry& entry : record->entries) {
        const std::string& solver = system_->names()[entry.name].text;
        if (entry.time_ms < change.before.time_ms && CanRun(solver, entry.time_ms, problem)) {
          change.before = {solver, entry.time_ms};
        }
      }
    } else {
      change.kind = Change::kAddedOverSearch;
      for (const Finding& finding : omitted) {
        const double time_ms = omissions_.winner()->time_ms - finding.loss_ms;
        // The default search tries only the solvers that need no compiling.
        if (time_ms < change.before.time_ms && !subject_.judge.SolverOf(finding.solver)->needs_compile) {
          change.before = {std::string(finding.solver), time_ms};
        }
      }
    }
    return change.ratio() > kNotableRatio ? std::optional(std::move(change)) : std::nullopt;
  }

 private:
  bool CanRun(std::string_view solver, double time_ms, const Problem& problem) const {
    const Standard& standard = subject_.judge.standards.front();
    if (standard.engine() == nullptr) return false;
    Candidates admitted;
    standard.engine()->rules().Admit(problem, admitted);
    return std::ranges::any_of(admitted, [&](const Candidate& candidate) {
      return candidate.solver == standard.Find(solver) &&
             IsPossibleTime(time_ms, standard.solvers[candidate.solver], problem, standard.engine()->device());
    });
  }

  const AuditSubject& subject_;
  Checker omissions_;
  std::optional<FindDb> system_;
};

// The system's find-db that a user's file hides: beside it, or else the installed one.
absl::StatusOr<std::optional<FindDb>> HiddenSystemDb(const DbFile& file, const Options& options,
                                                     const DeviceTable& devices) {
  if (!file.named_as_find_db || file.source != Source::kUserDb || !file.device) return std::nullopt;
  std::vector<std::string> folders = options.environment.value_or(Environment()).SystemDbFolders();
  folders.insert(folders.begin(), file.path.substr(0, file.path.size() - BaseName(file.path).size()) + ".");
  for (const std::string& folder : folders) {
    for (const DbFile& other : ListDbFiles(folder, devices).value_or(std::vector<DbFile>())) {
      if (other.source == Source::kSystemDb && CheckDevice(other, *file.device).ok()) return FindDb::Load(other.path);
    }
  }
  return std::nullopt;
}

class Tally {
 public:
  void Add(const Change& change) {
    ratios_.push_back(change.ratio());
    summary_.winner_changed += change.kind != Change::kSameWinner ? 1 : 0;
    summary_.slower += change.ratio() > kNotableRatio ? 1 : 0;
    summary_.faster += change.ratio() < 1 / kNotableRatio ? 1 : 0;
  }

  ChangeSummary Finish(std::string shape) {
    summary_.shape = std::move(shape);
    summary_.compared = std::ssize(ratios_);
    if (!ratios_.empty()) summary_.median_ratio = Median(ratios_);
    return summary_;
  }

 private:
  ChangeSummary summary_;
  std::vector<double> ratios_;
};

absl::Status CheckComparable(const DbFile& before, const DbFile& after, const Options& options) {
  for (const Operation operation : {Operation::kConvolution, Operation::kGemm}) {
    const std::string& a = before.provenance.catalogue(operation);
    if (a.empty() || CheckCatalogue(after, operation, a).ok() || !options.catalog.empty()) continue;
    return BadInput("%s is of the catalogue %s and %s of %s; to compare them all the same, name one with --catalog",
                    before.path, a, after.path, after.provenance.catalogue(operation));
  }
  if (!before.device || !after.device || CheckDevice(after, *before.device).ok() || !options.device.empty()) {
    return absl::OkStatus();
  }
  return BadInput("%s is of %s and %s of %s; to compare them all the same, name one with --device", before.path,
                  before.device->Name(), after.path, after.device->Name());
}

// A file is judged on its own device, and takes from the other what it does not say. The version that counts is the
// new file's, since that is the MIOpen which will read it.
workflows::Choices ChoicesFor(const DbFile& file, const DbFile& other, const DbFile& after,
                              workflows::Choices choices) {
  Options& options = choices.options;
  if (file.device) options.device = file.device->ExactName();
  if (options.device.empty() && other.device) options.device = other.device->ExactName();
  const DbFile& witness = after.version ? after : &file == &after ? other : file;
  if (!choices.version_is_given && witness.version && std::ranges::count(kMiopenVersions, *witness.version) > 0) {
    options.miopen_version = *witness.version;
    options.miopen_build.patch = witness.patch;
    choices.version_is_given = true;
  }
  return choices;
}

// The times that count. A solver that firstpick does not know may be newer than it, so the new file's do.
Times Usable(Times times, const Times& other_side, bool is_new) {
  std::erase_if(times, [&](const Timed& timed) {
    const bool runs = !timed.cannot_run || (is_new && timed.cannot_run == kUnknownSolver);
    return !timed.is_possible || !(runs || FindTimed(other_side, timed.identity) != nullptr);
  });
  return times;
}

bool HasNewImpossibleTime(const Times& before, const Times& after) {
  return std::ranges::any_of(after, [&](const Timed& timed) {
    const Timed* const earlier = FindTimed(before, timed.identity);
    return !timed.is_possible && (earlier == nullptr || earlier->is_possible);
  });
}

void CompareRecords(const std::string& key, const Problem& problem, const Times& before, const Times& after,
                    DbDiff& diff) {
  const Times old_times = Usable(before, after, false);
  const Times new_times = Usable(after, before, true);
  if (HasNewImpossibleTime(before, after) || (new_times.empty() && !old_times.empty())) {
    diff.newly_impossible.push_back(key);
  }
  if (old_times.empty() || new_times.empty()) return;
  for (const Timed& timed : old_times) {
    const Timed* const now = FindTimed(new_times, timed.identity);
    if (now != nullptr) diff.solver_ratios.push_back(now->time_ms / timed.time_ms);
  }
  const Timed* const old_winner = FindTimed(new_times, old_times.front().identity);
  const Change::Kind kind = old_winner == new_times.data() ? Change::kSameWinner
                            : old_winner != nullptr        ? Change::kOldWinnerListed
                                                           : Change::kOldWinnerGone;
  diff.changes.push_back({key, old_times.front().AsWinner(), new_times.front().AsWinner(), kind, ShapeOf(problem)});
}

void Compare(Side& before, Side& after, Fallback& fallback, DbDiff& diff) {
  for (size_t line = 0; line < before.document().size(); ++line) {
    if (!before.IsRecord(line)) continue;
    const std::string key(before.document()[line].key);
    const Times old_times = before.Read(line);
    // A record of an operation that firstpick does not know has no times, but can be lost.
    const bool is_foreign = before.problem() == nullptr;
    if (const std::optional<uint32_t> new_line = after.Find(key)) {
      ++diff.common;
      if (!is_foreign) CompareRecords(key, *before.problem(), old_times, after.Read(*new_line), diff);
    } else if (is_foreign || !Usable(old_times, {}, false).empty()) {
      diff.lost.push_back(key);
    } else {
      ++diff.cleared;
    }
  }
  for (size_t line = 0; line < after.document().size(); ++line) {
    if (!after.IsRecord(line) || before.Find(after.document()[line].key)) continue;
    const std::string& key = diff.added.emplace_back(after.document()[line].key);
    const Times times = after.Read(line);
    if (times.empty()) continue;
    const Times usable = Usable(times, {}, true);
    if (usable.empty() || HasNewImpossibleTime({}, times)) diff.newly_impossible.push_back(key);
    if (usable.empty()) continue;
    if (std::optional<Change> slower = fallback.Beating(line, usable.front())) {
      diff.added_slower.push_back(*std::move(slower));
    }
  }
}

void Summarise(DbDiff& diff) {
  Tally total;
  std::map<std::string, Tally> shapes;
  for (const Change& change : diff.changes) {
    total.Add(change);
    shapes[change.shape].Add(change);
  }
  diff.total = total.Finish("");
  for (auto& [shape, tally] : shapes) diff.shapes.push_back(tally.Finish(shape));
  std::ranges::stable_sort(diff.shapes, std::greater(), [](const auto& s) { return std::tie(s.slower, s.compared); });
  std::ranges::stable_sort(diff.changes, std::greater(), &Change::ratio);
  std::ranges::stable_sort(diff.added_slower, std::greater(), &Change::ratio);
}

}  // namespace

absl::StatusOr<DbDiff> DiffDatabases(const std::string& old_path, const std::string& new_path,
                                     const workflows::Choices& choices, const workflows::Notify& notify) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile old_file = DescribeDbFile(old_path, devices);
  const DbFile new_file = DescribeDbFile(new_path, devices);
  FP_RETURN_IF_ERROR(CheckComparable(old_file, new_file, choices.options));
  const workflows::Choices for_old = ChoicesFor(old_file, new_file, new_file, choices);
  const workflows::Choices for_new = ChoicesFor(new_file, old_file, new_file, choices);
  if (IsPerfDb(old_path) || IsPerfDb(new_path)) return DiffPerfDbs(old_path, new_path, for_new, notify);

  FindingKinds kinds = FindingKinds::Faults();
  FP_ASSIGN_OR_RETURN(const AuditSubject old_subject, AuditSubject::OpenForChange({old_path, for_old, kinds}, notify));
  kinds.Set(kOmittedSolver, true);
  FP_ASSIGN_OR_RETURN(const AuditSubject new_subject, AuditSubject::OpenForChange({new_path, for_new, kinds}, notify));
  FP_ASSIGN_OR_RETURN(std::optional<FindDb> system, HiddenSystemDb(new_file, choices.options, devices));
  Side before(old_subject);
  Side after(new_subject);
  Fallback fallback(new_subject, std::move(system));
  DbDiff diff{old_path, new_path};
  Compare(before, after, fallback, diff);
  before.NoteOmissions(notify);
  after.NoteOmissions(notify);
  Summarise(diff);
  return diff;
}

}  // namespace firstpick
