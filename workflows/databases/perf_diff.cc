#include "workflows/databases/perf_diff.h"

#include <map>

#include "engine/base/status.h"
#include "workflows/databases/config_audit.h"

namespace firstpick {
namespace {

struct Tuned {
  std::string config;
  int64_t line = 0;
  bool is_valid = true;
};
using TunedByName = std::map<std::string, Tuned>;

// By "KEY SOLVER". Of two lines or entries the first counts, as in MIOpen.
absl::StatusOr<TunedByName> ReadTuned(const std::string& path, const std::optional<Ranker>& ranker,
                                      const workflows::Notify& notify) {
  PerfDb db;
  FP_RETURN_IF_ERROR(db.Add(path));
  for (const std::string& note : db.notes()) notify(note);
  const auto name_of = [](std::string_view key, std::string_view solver) {
    return absl::StrFormat("%s %s", key, solver);
  };
  TunedByName tuned;
  std::string_view last_key;
  int64_t own_line = 0;
  db.ForEach([&](std::string_view key, const PerfDb::Entry& entry) {
    if (std::exchange(last_key, key) != key) own_line = entry.line;
    // A torn line runs into the next, whose entries belong to another problem.
    if (entry.solver.find('=') != std::string_view::npos || entry.config.find('=') != std::string_view::npos)
      own_line = -1;
    if (entry.line != own_line) return;
    tuned.try_emplace(name_of(key, entry.solver), Tuned{std::string(entry.config), entry.line});
  });
  if (!ranker) return tuned;
  // A kernel or a solver that the rules do not know may be newer than they are.
  FP_ASSIGN_OR_RETURN(const std::vector<Finding> invalid,
                      CheckPerfDb(db, *ranker, FindingKinds::All().Among({FindingKind::kInvalidConfig})));
  for (const Finding& finding : invalid) {
    const auto found = tuned.find(name_of(finding.key, finding.solver));
    if (found != tuned.end() && found->second.line == finding.line) found->second.is_valid = false;
  }
  return tuned;
}

}  // namespace

absl::StatusOr<DbDiff> DiffPerfDbs(const std::string& old_path, const std::string& new_path,
                                   const workflows::Choices& choices, const workflows::Notify& notify) {
  std::optional<Ranker> ranker;
  if (choices.options.device.empty()) {
    notify("no device in the files' names and no --device, so the configurations are not checked");
  } else {
    Options options = choices.options;
    options.use_databases = options.use_model = false;
    FP_ASSIGN_OR_RETURN(ranker, workflows::OpenRanker(options, notify));
  }
  FP_ASSIGN_OR_RETURN(const TunedByName before, ReadTuned(old_path, ranker, notify));
  FP_ASSIGN_OR_RETURN(const TunedByName after, ReadTuned(new_path, ranker, notify));
  DbDiff diff{.old_path = old_path, .new_path = new_path, .of_perf_dbs = true};
  for (const auto& [name, tuned] : before) {
    if (after.contains(name)) continue;
    tuned.is_valid ? diff.lost.push_back(name) : void(++diff.cleared);
  }
  for (const auto& [name, tuned] : after) {
    const auto earlier = before.find(name);
    const bool is_added = earlier == before.end();
    diff.common += is_added ? 0 : 1;
    if (!is_added && earlier->second.config == tuned.config) continue;
    (is_added ? diff.added : diff.retuned).push_back(name);
    if (!tuned.is_valid && (is_added || earlier->second.is_valid)) diff.newly_impossible.push_back(name);
  }
  return diff;
}

}  // namespace firstpick
