#include "workflows/databases/perf_dbs.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/side_file.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

constexpr std::string_view kSqliteStart = "SQLite format 3";
constexpr int64_t kLinesExamined = 100;

bool IsWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

std::string_view SolverOf(std::string_view entry) { return entry.substr(0, entry.find(':')); }

// Adds an entry to `entries`, which are joined by ';'. False if they have its solver already.
bool AddEntry(std::string& entries, std::string_view entry) {
  for (std::string_view rest = entries; !rest.empty();) {
    if (SolverOf(TakeUntil(rest, ';')) == SolverOf(entry)) return false;
  }
  entries.append(entries.empty() ? "" : ";").append(entry);
  return true;
}

// The whole entries of a line. Parameters may hold any character but ';' and '='.
std::string WholeEntries(std::string_view values, MendTally& tally) {
  std::string entries;
  while (!values.empty()) {
    const std::string_view entry = Trim(TakeUntil(values, ';'));
    // A torn line runs into the next, whose entries belong to another problem.
    if (entry.find('=') != std::string_view::npos) values = {};
    const std::string_view solver = SolverOf(entry);
    const bool whole = IsWord(solver) && entry.size() > solver.size() + 1 &&
                       std::ranges::all_of(entry, [](char c) { return c >= ' ' && c <= '~' && c != '='; });
    if (!whole || !AddEntry(entries, entry)) ++tally.dropped_entries;
  }
  return entries;
}

class PerfMerging {
 public:
  explicit PerfMerging(MergePolicy policy) {
    merged_.policy = policy == MergePolicy::kFirst ? policy : MergePolicy::kLast;
  }

  absl::Status Add(const std::string& path, MendTally& tally) {
    FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
    FP_ASSIGN_OR_RETURN(const bool is_sqlite, source.StartsWith(kSqliteStart));
    if (is_sqlite)
      return BadInput("%s: only a perf-db in text form can be merged or repaired, and this is SQLite", path);
    FP_ASSIGN_OR_RETURN(const SideFile marks, SideFile::Load(path));
    ++file_;
    return ForEveryLine(source, [&](const Line& line) {
      // Without their marks, exported predictions would pass for tuned entries.
      const std::string tuned = marks.Strip(line.text);
      if (line.IsBlank() || (tuned.empty() && !line.text.empty())) return absl::OkStatus();
      std::string_view values = tuned;
      const std::string_view key = Trim(TakeUntil(values, '='));
      std::string entries = IsWord(key) && !line.IsComment() ? WholeEntries(values, tally) : "";
      const bool as_read = line.bytes == absl::StrFormat("%s=%s", key, entries);
      if (entries.empty() || !AddRecord(key, std::move(entries))) {
        ++tally.dropped_lines;
      } else if (!as_read) {
        ++merged_.rewritten;
      }
      return absl::OkStatus();
    });
  }

  absl::StatusOr<Merged> Write(Rewriter rewriter) && {
    for (const Record& record : records_) rewriter.Add({{}, {}, record.key + "=" + record.entries});
    FP_ASSIGN_OR_RETURN(merged_.written, std::move(rewriter).Finish({}));
    return std::move(merged_);
  }

 private:
  struct Record {
    std::string key;
    std::string entries;
    int last_file = 0;
    bool shared = false;
  };

  // False for a key that this file has had already.
  bool AddRecord(std::string_view key, std::string entries) {
    const auto found = record_of_key_.find(key);
    if (found == record_of_key_.end()) {
      records_.push_back({std::string(key), std::move(entries), file_});
      record_of_key_.emplace(records_.back().key, &records_.back());
      return true;
    }
    Record& record = *found->second;
    if (std::exchange(record.last_file, file_) == file_) return false;
    merged_.shared += std::exchange(record.shared, true) ? 0 : 1;
    if (merged_.policy == MergePolicy::kLast) std::swap(record.entries, entries);
    for (std::string_view rest = entries; !rest.empty();) AddEntry(record.entries, TakeUntil(rest, ';'));
    return true;
  }

  std::deque<Record> records_;
  absl::flat_hash_map<std::string_view, Record*, ShortTextHash> record_of_key_;
  int file_ = 0;
  Merged merged_;
};

}  // namespace

bool IsPerfDb(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return false;
  bool found = false;
  const auto examine = [&](const Line& line) {
    const std::string_view key = line.text.substr(0, line.text.find('='));
    found = key.starts_with(kSqliteStart) || (key != line.text && IsWord(key) && std::ranges::count(key, 'x') >= 23);
    const bool settled = found || ParseKey(key).ok() || line.number >= kLinesExamined;
    return settled ? absl::CancelledError() : absl::OkStatus();
  };
  ForEachLine(path, examine, {}, kDatabaseLimits).IgnoreError();
  return found;
}

absl::StatusOr<Merged> MergePerfDbs(const MergeRequest& request, const workflows::Notify& notify) {
  FP_RETURN_IF_ERROR(MergeFiles::Of(request).status());
  FP_ASSIGN_OR_RETURN(const LockedDb output, LockedDb::Acquire(request.out, {.kind = FileKind::kPerfDb}));
  PerfMerging merging(request.policy);
  Rewriter rewriter(output, request.out, request.paths);
  for (const std::string& path : request.paths) {
    const bool is_output = IsSameFile(path, request.out);
    std::error_code error;
    if ((is_output && !PathExists(path)) || std::filesystem::file_size(path, error) == 0) continue;
    if (path == "-" || (PathExists(path) && !IsPerfDb(path)))
      return BadInput("%s: not a perf-db file, though another input is", path);
    MendTally tally;
    FP_RETURN_IF_ERROR(merging.Add(path, tally));
    rewriter.Count(path, tally);
    if (tally.lost_any()) notify(path + ": left out what is damaged or duplicate");
  }
  return std::move(merging).Write(std::move(rewriter));
}

}  // namespace firstpick
