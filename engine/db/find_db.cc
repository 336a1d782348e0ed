#include "engine/db/find_db.h"

#include <algorithm>
#include <bit>
#include <filesystem>

#include "absl/container/flat_hash_map.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/keyed_lines.h"
#include "engine/db/predictions.h"
#include "engine/db/usual_entry.h"
#include "engine/problem/key.h"

namespace firstpick {
namespace {

constexpr size_t kMaxTextBytes = size_t{2} << 30;
constexpr size_t kLinesShown = 5;

uint32_t ShortHash(const Problem& problem) { return static_cast<uint32_t>(Hash(problem)); }

std::string DescribeLines(const LineTally& tally, std::string_view one, std::string_view many) {
  std::vector<std::string> lines;
  lines.reserve(tally.first_lines.size() + 1);
  for (const int64_t line : tally.first_lines) lines.push_back(std::to_string(line));
  if (lines.size() == kLinesShown && tally.count > std::ssize(lines)) lines.emplace_back("...");
  return absl::StrFormat("%s (%s %s", Counted(tally.count, one, many), lines.size() == 1 ? "line" : "lines",
                         Join(lines, ", "));
}

}  // namespace

void LineTally::Add(int64_t line) {
  ++count;
  if (first_lines.size() < kLinesShown && (first_lines.empty() || first_lines.back() != line)) {
    first_lines.push_back(line);
  }
}

class FindDb::Loader {
 public:
  // Reserved room costs no memory until it is written, and spares the copies that growing would make.
  explicit Loader(FindDb& db) : db_(db) {
    std::error_code error;
    const size_t bytes = std::filesystem::file_size(db.path_, error);
    const size_t expected = error ? 0 : std::min(bytes, kMaxTextBytes / 4);
    db.keys_.reserve(expected / 2);
    db.entries_.reserve(expected / 60);
    db.starts_.reserve(expected / 100);
    db.slots_.resize(std::bit_ceil(std::max(expected / 200, db.slots_.size())));
  }

  absl::Status AddBatch(std::span<const KeyedLine> lines) {
    constexpr size_t kAhead = 4;  // the index is larger than the cache
    for (size_t i = 0; i < lines.size(); ++i) {
      if (i + kAhead < lines.size() && lines[i + kAhead].problem.ok()) {
        __builtin_prefetch(&db_.slots_[ShortHash(*lines[i + kAhead].problem) & (db_.slots_.size() - 1)]);
      }
      FP_RETURN_IF_ERROR(AddLine(lines[i].line, lines[i].problem));
    }
    return absl::OkStatus();
  }

  bool saw_key() const { return saw_key_; }

 private:
  absl::Status AddLine(const Line& line, const absl::StatusOr<Problem>& problem) {
    text_bytes_ += line.text.size();
    if (text_bytes_ > kMaxTextBytes) return BadInput("%s:%d: over the limit of 2 GiB of text", db_.path_, line.number);
    // An export marks its records before it writes them, so marks read after the file is open cover all that it holds.
    if (!predictions_) {
      FP_ASSIGN_OR_RETURN(predictions_, Predictions::Load(db_.path_));
    }
    const absl::Status status =
        predictions_->Marks(line.text) ? AddWithoutPredictions(line, problem) : AddRecord(line, problem);
    if (!status.ok()) NoteDamage(line.number, status);
    return absl::OkStatus();
  }

  void NoteDamage(int64_t line, const absl::Status& cause) {
    if (db_.damaged_.count == 0) db_.first_damage_ = MessageOf(cause);
    db_.damaged_.Add(line);
  }

  absl::Status AddWithoutPredictions(const Line& line, const absl::StatusOr<Problem>& problem) {
    saw_key_ = true;
    db_.predicted_keys_.emplace(Trim(line.text.substr(0, line.text.find('='))));
    const std::string measured = predictions_->Strip(line.text);
    return measured.empty() ? absl::OkStatus() : AddRecord({line.number, measured}, problem);
  }

  absl::Status AddRecord(const Line& line, const absl::StatusOr<Problem>& problem) {
    if (line.too_long) return BadInput("the line is longer than 1 MiB");
    std::string_view values = line.text;
    const std::string_view key = Trim(TakeUntil(values, '='));
    if (!problem.ok()) return problem.status();
    saw_key_ = true;
    if (values.empty()) return BadInput("the key has no entries");
    const uint32_t hash = ShortHash(*problem);
    const size_t slot = db_.Probe(*problem, hash);
    if (const uint32_t earlier = db_.slots_[slot].record_plus_one; earlier != 0) {
      return BadInput("the key of line %d occurs again", db_.starts_[earlier - 1].line);
    }

    AddEntries(values, *problem, line.number);
    if (db_.entries_.size() == db_.starts_.back().entry) return absl::OkStatus();
    db_.keys_ += key;
    db_.starts_.back().line = static_cast<uint32_t>(line.number);
    db_.starts_.push_back({static_cast<uint32_t>(db_.keys_.size()), static_cast<uint32_t>(db_.entries_.size()), 0});
    db_.slots_[slot] = {hash, static_cast<uint32_t>(db_.size())};
    if (db_.size() * 4 > db_.slots_.size() * 3) GrowSlots();
    return absl::OkStatus();
  }

  void AddEntries(std::string_view values, const Problem& problem, int64_t line) {
    // A torn line runs into the next, whose entries belong to another problem.
    if (const size_t next_record = values.find('='); next_record != std::string_view::npos) {
      NoteDamage(line, BadInput("two records run together"));
      const size_t last_whole = values.rfind(';', next_record);
      values = values.substr(0, last_whole == std::string_view::npos ? 0 : last_whole);
    }
    while (!values.empty()) {
      if (const std::optional<EntryText> usual = TakeUsualEntry(values, problem)) {
        AddEntry(*usual, line);
      } else if (const absl::StatusOr<EntryText> entry = ParseEntry(TakeUntil(values, ';'), problem); entry.ok()) {
        AddEntry(*entry, line);
      } else {
        NoteDamage(line, entry.status());
      }
    }
  }

  void AddEntry(const EntryText& entry, int64_t line) {
    const uint32_t name = Intern(entry.solver);
    if (std::exchange(last_line_of_name_[name], line) == line) {
      return NoteDamage(line, BadInput("%s occurs twice in the record", Quoted(entry.solver)));
    }
    db_.names_[name].uses.Add(line);
    db_.entries_.push_back({entry.time_ms, entry.workspace_bytes, name});
  }

  uint32_t Intern(std::string_view name) {
    const auto [entry, added] = name_indices_.try_emplace(absl::string_view(name.data(), name.size()),
                                                          static_cast<uint32_t>(db_.names_.size()));
    if (added) {
      db_.names_.push_back({std::string(name), {}});
      last_line_of_name_.push_back(0);
    }
    return entry->second;
  }

  void GrowSlots() {
    std::vector<Slot> grown(db_.slots_.size() * 2);
    for (const Slot& slot : db_.slots_) {
      if (slot.record_plus_one == 0) continue;
      size_t index = slot.hash & (grown.size() - 1);
      while (grown[index].record_plus_one != 0) index = (index + 1) & (grown.size() - 1);
      grown[index] = slot;
    }
    db_.slots_ = std::move(grown);
  }

  FindDb& db_;
  std::optional<Predictions> predictions_;
  absl::flat_hash_map<std::string, uint32_t> name_indices_;
  std::vector<int64_t> last_line_of_name_;
  size_t text_bytes_ = 0;
  bool saw_key_ = false;
};

// Only keys that parsed are stored.
Problem FindDb::Record::problem() const { return ParseKey(key).value(); }

absl::StatusOr<FindDb> FindDb::Load(const std::string& path) {
  FindDb db;
  db.path_ = path;
  Loader loader(db);
  absl::Status status =
      ForEachKeyedBatch(path, [&](std::span<const KeyedLine> lines) { return loader.AddBatch(lines); });
  if (absl::IsDataLoss(status) && db.size() > 0) {
    db.cut_short_ = MessageOf(status).substr(path.size() + 2);
  } else if (!status.ok()) {
    return status;
  }
  if (db.damaged_.count > 0 && !loader.saw_key()) {
    return BadInput("%s:%d: not a find-db: %s", path, db.damaged_.first_lines.front(), db.first_damage_);
  }
  return db;
}

size_t FindDb::Probe(const Problem& problem, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t index = hash & mask;; index = (index + 1) & mask) {
    const Slot& slot = slots_[index];
    if (slot.record_plus_one == 0) return index;
    if (slot.hash == hash && (*this)[slot.record_plus_one - 1].problem() == problem) return index;
  }
}

std::optional<FindDb::Record> FindDb::Find(const Problem& problem) const {
  const uint32_t found = slots_[Probe(problem, ShortHash(problem))].record_plus_one;
  return found != 0 ? std::optional((*this)[found - 1]) : std::nullopt;
}

bool FindDb::HasPrediction(const Problem& problem) const { return predicted_keys_.contains(FormatKey(problem)); }

FindDb::Record FindDb::operator[](size_t index) const {
  const Start& start = starts_[index];
  const Start& end = starts_[index + 1];
  return {std::string_view(keys_).substr(start.key, end.key - start.key), start.line,
          std::span(entries_).subspan(start.entry, end.entry - start.entry)};
}

std::optional<std::string> FindDb::DescribeDamage(const std::function<bool(std::string_view)>& is_known_solver) const {
  std::vector<std::string> parts;
  if (damaged_.count > 0) {
    parts.push_back(
        absl::StrFormat("%s; first: %s)", DescribeLines(damaged_, "damaged entry", "damaged entries"), first_damage_));
  }
  LineTally unknown;
  std::string_view first_unknown;
  for (const Name& name : names_) {
    if (is_known_solver(name.text)) continue;
    if (unknown.count == 0) first_unknown = name.text;
    unknown.count += name.uses.count;
    std::ranges::copy(name.uses.first_lines, std::back_inserter(unknown.first_lines));
  }
  if (unknown.count > 0) {
    std::vector<int64_t>& lines = unknown.first_lines;
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    lines.resize(std::min(lines.size(), kLinesShown));
    parts.push_back(absl::StrFormat("%s; first: %s)",
                                    DescribeLines(unknown, "entry of an unknown solver", "entries of unknown solvers"),
                                    Quoted(first_unknown)));
  }
  if (!cut_short_.empty()) parts.push_back(absl::StrFormat("the end of the file (%s)", cut_short_));
  if (parts.empty()) return std::nullopt;
  return absl::StrFormat("%s: skipped %s; using %s", path_, Join(parts, " and "),
                         Counted(static_cast<int64_t>(size()), "record", "records"));
}

}  // namespace firstpick
