#include "engine/db/db_merge.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

using Rivals = std::vector<const DbRecord*>;

std::vector<DbEntry> JoinSolvers(const Rivals& rivals, MergePolicy policy) {
  std::vector<DbEntry> all;
  for (const DbRecord* const rival : rivals) all.insert(all.end(), rival->entries.begin(), rival->entries.end());
  std::ranges::stable_sort(all, {}, [](const DbEntry& entry) { return std::tie(entry.solver, entry.time_ms); });
  std::vector<DbEntry> joined;
  for (auto first = all.begin(); first != all.end();) {
    const auto same = std::ranges::equal_range(first, all.end(), first->solver, {}, &DbEntry::solver);
    DbEntry& chosen = joined.emplace_back(first[policy == MergePolicy::kMedian ? (std::ssize(same) - 1) / 2 : 0]);
    chosen.workspace_bytes = std::ranges::max(same, {}, &DbEntry::workspace_bytes).workspace_bytes;
    first = same.end();
  }
  std::ranges::stable_sort(joined, {}, &DbEntry::time_ms);
  return joined;
}

DbRecord Resolve(const Rivals& rivals, MergePolicy policy) {
  if (rivals.size() == 1 || policy == MergePolicy::kFirst) return *rivals.front();
  if (policy == MergePolicy::kLast) return *rivals.back();
  std::vector<DbEntry> joined = JoinSolvers(rivals, policy);
  for (const DbRecord* const rival : rivals) {
    if (std::ranges::is_permutation(rival->entries, joined)) return *rival;
  }
  return {rivals.front()->line, rivals.front()->problem, std::move(joined), {}};
}

}  // namespace

MergedRecords MergeRecords(std::span<const DbDocument> documents, MergePolicy policy) {
  absl::flat_hash_map<std::string, size_t> places;
  std::vector<Rivals> problems;
  for (const DbDocument& document : documents) {
    for (const DbRecord& record : document.records) {
      if (record.entries.empty()) continue;
      const auto [place, added] = places.try_emplace(FormatKey(record.problem), problems.size());
      if (added) problems.emplace_back();
      problems[place->second].push_back(&record);
    }
  }
  MergedRecords merged;
  merged.records.reserve(problems.size());
  for (const Rivals& rivals : problems) {
    merged.records.push_back(Resolve(rivals, policy));
    merged.shared += rivals.size() > 1 ? 1 : 0;
  }
  return merged;
}

}  // namespace firstpick
