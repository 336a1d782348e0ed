#include "workflows/databases/diff.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "engine/base/median.h"
#include "engine/base/status.h"
#include "engine/miopen/db_files.h"
#include "workflows/databases/judge.h"

namespace firstpick {
namespace {

std::string ShapeOf(const Problem& problem) {
  const auto* const p = std::get_if<Convolution>(&problem);
  if (p == nullptr) return "GEMM";
  constexpr std::array<std::string_view, 3> kDirections = {"forward", "backward data", "backward weights"};
  const bool is_3x3 = p->filter.h == 3 && p->filter.w == 3;
  const std::string_view filter = p->filter.volume() == 1 ? "1x1" : is_3x3 ? "3x3" : "other filter";
  const std::string_view groups = p->groups == 1 ? "" : p->groups == p->c ? " depthwise" : " grouped";
  return absl::StrFormat("%s%s%s, %s %s", filter, groups, p->stride.volume() > 1 ? " strided" : "",
                         LayoutName(p->x.layout, p->dims), kDirections[static_cast<size_t>(p->direction)]);
}

// A database, with what the catalogues say of its names.
class Side {
 public:
  Side(const FindDb& database, const Judge& judge, const std::optional<Device>& device)
      : database_(database), device_(device) {
    for (const FindDb::Name& name : database.names()) solvers_.push_back(judge.SolverOf(name.text));
  }

  Winner WinnerOf(const FindDb::Entry& entry) const { return {database_.names()[entry.name].text, entry.time_ms}; }

  // The solver's newest name.
  std::string_view IdentityOf(const FindDb::Entry& entry) const {
    const Solver* const solver = solvers_[entry.name];
    return solver != nullptr ? solver->aliases.front() : WinnerOf(entry).solver;
  }

  // The record's entries whose times are possible, the fastest first, and the others.
  std::array<std::vector<FindDb::Entry>, 2> Sift(const FindDb::Record& record, const Problem& problem) const {
    std::array<std::vector<FindDb::Entry>, 2> sifted;
    for (const FindDb::Entry& entry : record.entries) {
      const Solver* const solver = solvers_[entry.name];
      const bool possible = IsMeasurement(entry.time_ms) && (solver == nullptr || !device_ ||
                                                             IsPossibleTime(entry.time_ms, *solver, problem, *device_));
      sifted[possible ? 0 : 1].push_back(entry);
    }
    std::ranges::stable_sort(sifted[0], {}, &FindDb::Entry::time_ms);
    return sifted;
  }

  // Null if the solver is not among them.
  const FindDb::Entry* Find(std::span<const FindDb::Entry> entries, std::string_view identity) const {
    const auto found =
        std::ranges::find(entries, identity, [&](const FindDb::Entry& entry) { return IdentityOf(entry); });
    return found != entries.end() ? &*found : nullptr;
  }

 private:
  const FindDb& database_;
  const std::optional<Device>& device_;
  std::vector<const Solver*> solvers_;
};

class Tally {
 public:
  void Add(const Change& change) {
    ratios_.push_back(change.ratio());
    summary_.winner_changed += change.winner_changed ? 1 : 0;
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

absl::StatusOr<std::shared_ptr<const FindDb>> LoadWithNote(const std::string& path, const workflows::Notify& notify) {
  FP_ASSIGN_OR_RETURN(FindDb database, FindDb::Load(path));
  // Entries of unknown solvers are compared like any other.
  if (const auto damage = database.DescribeDamage([](std::string_view) { return true; })) notify(*damage);
  return std::make_shared<const FindDb>(std::move(database));
}

// The device that both files are of, if either says.
absl::StatusOr<std::optional<Device>> CommonDevice(const DbFile& before, const DbFile& after, const Options& options) {
  for (const Operation operation : {Operation::kConvolution, Operation::kGemm}) {
    const std::string& a = before.provenance.catalogue(operation);
    const std::string& b = after.provenance.catalogue(operation);
    if (a.empty() || b.empty() || a == b || !options.catalog.empty()) continue;
    return BadInput("%s is of the catalogue %s and %s of %s; to compare them all the same, name one with --catalog",
                    before.path, a, after.path, b);
  }
  if (!before.device || !after.device) return before.device ? before.device : after.device;
  if (before.device->Name() == after.device->Name()) return before.device;
  if (!options.device.empty()) return std::nullopt;
  return BadInput("%s is of %s and %s of %s; to compare them all the same, name one with --device", before.path,
                  before.device->Name(), after.path, after.device->Name());
}

void Compare(const Side& before, const Side& after, DbDiff& diff) {
  for (size_t i = 0; i < diff.before->size(); ++i) {
    const FindDb::Record old_record = (*diff.before)[i];
    const Problem problem = old_record.problem();
    const std::optional<FindDb::Record> new_record = diff.after->Find(problem);
    if (!new_record) {
      diff.lost.push_back(old_record.key);
      continue;
    }
    ++diff.common;
    const auto [old_times, old_impossible] = before.Sift(old_record, problem);
    const auto [new_times, new_impossible] = after.Sift(*new_record, problem);
    const std::span<const FindDb::Entry> known = old_impossible;
    const auto is_new = [&](const FindDb::Entry& entry) {
      return before.Find(known, after.IdentityOf(entry)) == nullptr;
    };
    if (std::ranges::any_of(new_impossible, is_new) || (new_times.empty() && !old_times.empty())) {
      diff.newly_impossible.push_back(new_record->key);
    }
    if (old_times.empty() || new_times.empty()) continue;
    for (const FindDb::Entry& entry : old_times) {
      const FindDb::Entry* const now = after.Find(new_times, before.IdentityOf(entry));
      if (now != nullptr) diff.solver_ratios.push_back(now->time_ms / entry.time_ms);
    }
    const FindDb::Entry* const old_winner = after.Find(new_times, before.IdentityOf(old_times.front()));
    diff.changes.push_back({new_record->key, before.WinnerOf(old_times.front()), after.WinnerOf(new_times.front()),
                            old_winner != &new_times.front(), old_winner != nullptr, ShapeOf(problem)});
  }
  for (size_t i = 0; i < diff.after->size(); ++i) {
    const FindDb::Record record = (*diff.after)[i];
    const Problem problem = record.problem();
    if (diff.before->Find(problem)) continue;
    diff.added.push_back(record.key);
    if (!after.Sift(record, problem)[1].empty()) diff.newly_impossible.push_back(record.key);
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
}

}  // namespace

absl::StatusOr<DbDiff> DiffDatabases(const std::string& old_path, const std::string& new_path, Options options,
                                     const workflows::Notify& notify) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile old_file = DescribeDbFile(old_path, devices);
  const DbFile new_file = DescribeDbFile(new_path, devices);
  FP_ASSIGN_OR_RETURN(std::optional<Device> device, CommonDevice(old_file, new_file, options));
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(const Device chosen, devices.Find(std::exchange(options.device, "")));
    if (!old_file.device && !new_file.device) device = chosen;
  }
  DbDiff diff;
  FP_ASSIGN_OR_RETURN(diff.before, LoadWithNote(old_path, notify));
  FP_ASSIGN_OR_RETURN(diff.after, LoadWithNote(new_path, notify));
  FP_ASSIGN_OR_RETURN(const Judge judge, Judge::Open({std::move(options), false}, notify));
  Compare(Side(*diff.before, judge, device), Side(*diff.after, judge, device), diff);
  Summarise(diff);
  return diff;
}

}  // namespace firstpick
