#include "workflows/databases/diff.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "absl/strings/str_format.h"
#include "engine/eval/recorded_solvers.h"
#include "engine/miopen/key.h"
#include "engine/rank/rules.h"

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

const FindDb::Entry* Fastest(const FindDb::Record& record) {
  const FindDb::Entry* fastest = nullptr;
  for (const FindDb::Entry& entry : record.entries) {
    if (HasTime(entry) && (fastest == nullptr || entry.time_ms < fastest->time_ms)) fastest = &entry;
  }
  return fastest;
}

// For each of the database's names(), the newest name of that solver.
std::vector<std::string_view> Identities(const FindDb& database, std::span<const Solver> solvers) {
  std::vector<std::string_view> identities;
  for (const FindDb::Name& name : database.names()) {
    const std::optional<uint32_t> known = FindSolver(solvers, name.text);
    identities.emplace_back(known ? solvers[*known].aliases.front() : name.text);
  }
  return identities;
}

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
    std::ranges::sort(ratios_);
    if (const size_t n = ratios_.size(); n > 0) summary_.median_ratio = (ratios_[(n - 1) / 2] + ratios_[n / 2]) / 2;
    return summary_;
  }

 private:
  ChangeSummary summary_;
  std::vector<double> ratios_;
};

}  // namespace

DbDiff DiffDatabases(const FindDb& before, const FindDb& after, std::span<const Solver> solvers) {
  const std::vector<std::string_view> old_names = Identities(before, solvers);
  const std::vector<std::string_view> new_names = Identities(after, solvers);
  DbDiff diff;
  Tally total;
  std::map<std::string, Tally> shapes;
  for (size_t i = 0; i < before.size(); ++i) {
    const Problem problem = before[i].problem();
    const std::optional<FindDb::Record> now = after.Find(problem);
    if (!now) {
      diff.lost.push_back(before[i].key);
      continue;
    }
    ++diff.common;
    const FindDb::Entry* const old_best = Fastest(before[i]);
    const FindDb::Entry* const new_best = Fastest(*now);
    if (old_best == nullptr || new_best == nullptr) continue;
    const auto is_old_winner = [&](const FindDb::Entry& entry) {
      return HasTime(entry) && new_names[entry.name] == old_names[old_best->name];
    };
    Change change{now->key,
                  {before.names()[old_best->name].text, old_best->time_ms},
                  {after.names()[new_best->name].text, new_best->time_ms},
                  !is_old_winner(*new_best),
                  std::ranges::any_of(now->entries, is_old_winner),
                  ShapeOf(problem)};
    total.Add(change);
    shapes[change.shape].Add(change);
    if (change.ratio() > kNotableRatio) diff.regressions.push_back(std::move(change));
  }
  for (size_t i = 0; i < after.size(); ++i) {
    if (!before.Find(after[i].problem())) diff.added.push_back(after[i].key);
  }
  diff.total = total.Finish("");
  for (auto& [shape, tally] : shapes) diff.shapes.push_back(tally.Finish(shape));
  std::ranges::stable_sort(diff.shapes, std::greater(), [](const auto& s) { return std::tie(s.slower, s.compared); });
  std::ranges::stable_sort(diff.regressions, std::greater(), &Change::ratio);
  return diff;
}

}  // namespace firstpick
