#include "engine/db/find_db.h"

#include <algorithm>
#include <array>

#include "absl/container/flat_hash_map.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/base/text_map.h"
#include "engine/db/record_parser.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

constexpr size_t kMostBytesExpected = size_t{1} << 29;
constexpr size_t kLinesShown = 5;

// From the hash of a problem to its record. Of two problems with one hash, the later takes the next free value.
using RecordOfHash = absl::flat_hash_map<uint64_t, uint32_t>;

// Leaves `hash` at the value that the problem has, or would take.
template <typename Matches>
std::optional<uint32_t> Probe(const RecordOfHash& records, uint64_t& hash, const Matches& matches) {
  for (auto found = records.find(hash); found != records.end(); found = records.find(++hash)) {
    if (matches(found->second)) return found->second;
  }
  return std::nullopt;
}

std::string DescribeLines(const LineTally& tally, std::string_view one, std::string_view many) {
  std::vector<std::string> lines;
  lines.reserve(tally.first_lines.size() + 1);
  for (const int64_t line : tally.first_lines) lines.push_back(std::to_string(line));
  if (lines.size() == kLinesShown && tally.count > std::ssize(lines)) lines.emplace_back("...");
  return absl::StrFormat("%s (%s %s", Counted(tally.count, one, many), lines.size() == 1 ? "line" : "lines",
                         Join(lines, ", "));
}

// Apart from LineTally::Add so that it can be inlined: in position-independent code, an exported function cannot.
void Count(LineTally& tally, int64_t line) {
  ++tally.count;
  std::vector<int64_t>& lines = tally.first_lines;
  if (lines.size() < kLinesShown && (lines.empty() || lines.back() != line)) lines.push_back(line);
}

}  // namespace

void LineTally::Add(int64_t line) { Count(*this, line); }

struct FindDb::Index {
  RecordOfHash stated;
  RecordOfHash twins;  // the records whose problem is not canonical, under the one that is
};

class FindDb::Loader {
 public:
  // Reserved room costs no memory until it is written, and spares the copies that growing would make.
  Loader(FindDb& db, const SideFile& side_file, int64_t file_bytes) : db_(db), parser_(side_file), keyless_(db.path_) {
    const size_t expected = std::min(static_cast<size_t>(file_bytes), kMostBytesExpected);
    db.keys_.reserve(expected / 2);
    db.entries_.reserve(expected / 60);
    db.starts_.reserve(expected / 100);
    index_->stated.reserve(expected / 250);
    db.index_ = index_;
  }

  absl::Status AddLine(const Line& line) {
    if (line.IsBlank() || line.IsComment()) return absl::OkStatus();
    const ParsedLine& parsed = parser_.Parse(line);
    for (const LineFault& fault : parsed.faults) {
      if (fault.kind != LineFault::kSpelling) NoteDamage(line.number, fault.message);
    }
    if (!parsed.predictions.empty()) db_.predicted_keys_.emplace(parsed.key);
    if (!parsed.entries.empty()) AddRecord(parsed, line.number);
    return keyless_.Add(parsed, line.number);
  }

  absl::Status Finish() const { return keyless_.Finish(); }

 private:
  void NoteDamage(int64_t line, std::string_view cause) {
    if (db_.damaged_.count == 0) db_.first_damage_ = cause;
    db_.damaged_.Add(line);
  }

  void AddRecord(const ParsedLine& parsed, int64_t line) {
    const Problem& problem = *parsed.problem;
    uint64_t hash = Hash(problem);
    if (const auto earlier = Probe(index_->stated, hash, [&](uint32_t i) { return db_[i].problem() == problem; })) {
      return NoteDamage(line, absl::StrFormat("the key of line %d occurs again", db_[*earlier].line));
    }
    for (const EntryText& entry : parsed.entries) {
      if (entry.algorithm && !entry.IsSkipped()) AddEntry(entry, line);
    }
    if (db_.entries_.size() == db_.starts_.back().entry) return;
    const auto record = static_cast<uint32_t>(db_.size());
    db_.keys_ += parsed.key;
    db_.starts_.back().line = static_cast<uint32_t>(line);
    db_.starts_.push_back({static_cast<uint32_t>(db_.keys_.size()), static_cast<uint32_t>(db_.entries_.size()), 0});
    index_->stated.emplace(hash, record);
    if (const Problem canonical = Canonical(problem); canonical != problem) {
      hash = Hash(canonical);
      Probe(index_->twins, hash, [](uint32_t) { return false; });
      index_->twins.emplace(hash, record);
    }
  }

  void AddEntry(const EntryText& entry, int64_t line) {
    auto known = name_indices_.find(entry.solver);
    if (known == name_indices_.end()) {
      known = name_indices_.emplace(entry.solver, static_cast<uint32_t>(db_.names_.size())).first;
      db_.names_.push_back({known->first, {}});
    }
    Count(db_.names_[known->second].uses, line);
    db_.entries_.push_back({entry.time_ms, entry.workspace_bytes, known->second});
  }

  FindDb& db_;
  std::shared_ptr<Index> index_ = std::make_shared<Index>();
  RecordParser parser_;
  KeylessLines keyless_;
  TextMap<uint32_t> name_indices_;
};

// Only keys that parsed are stored.
Problem FindDb::Record::problem() const { return ParseKey(key).value(); }

absl::StatusOr<FindDb> FindDb::Load(const std::string& path) try {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
  // An export marks its records before it writes them, so marks read after the file is open cover all that it holds.
  FP_ASSIGN_OR_RETURN(const SideFile side_file, SideFile::Load(path));
  FindDb db;
  db.path_ = path;
  db.provenance_ = side_file.provenance;
  Loader loader(db, side_file, source.bytes().file_bytes());
  FP_RETURN_IF_ERROR(ForEveryLine(source, [&](const Line& line) { return loader.AddLine(line); }));
  FP_RETURN_IF_ERROR(loader.Finish());
  return db;
} catch (const std::bad_alloc&) {
  return TooLargeForMemory(path);
}

std::optional<FindDb::Record> FindDb::Find(const Problem& problem) const {
  if (size() == 0) return std::nullopt;
  const auto find_stated = [&](const Problem& wanted) {
    uint64_t hash = Hash(wanted);
    return Probe(index_->stated, hash, [&](uint32_t i) { return (*this)[i].problem() == wanted; });
  };
  if (const std::optional<uint32_t> found = find_stated(problem)) return (*this)[*found];
  const Problem canonical = Canonical(problem);
  std::optional<uint32_t> found = canonical != problem ? find_stated(canonical) : std::nullopt;
  if (!found && !index_->twins.empty()) {
    uint64_t hash = Hash(canonical);
    found = Probe(index_->twins, hash, [&](uint32_t i) { return Canonical((*this)[i].problem()) == canonical; });
  }
  return found ? std::optional((*this)[*found]) : std::nullopt;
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
  if (parts.empty()) return std::nullopt;
  return absl::StrFormat("%s: skipped %s; using %s", path_, Join(parts, " and "),
                         Counted(static_cast<int64_t>(size()), "record", "records"));
}

}  // namespace firstpick
