#include "engine/db/find_db.h"

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/base/text_map.h"
#include "engine/db/db_text.h"
#include "engine/db/entry.h"
#include "engine/db/predictions.h"
#include "engine/db/usual_entry.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/key.h"
#include "engine/miopen/key_reader.h"

namespace firstpick {
namespace {

constexpr size_t kMostBytesExpected = size_t{1} << 29;
constexpr size_t kLinesShown = 5;

// Hash leaves out fields that hardly ever tell problems apart. Keys that differ only in those would take quadratic
// time.
uint32_t ShortHash(const Problem& problem) {
  uint64_t hash = Hash(problem);
  if (const auto* const p = std::get_if<Convolution>(&problem)) {
    const auto add = [&](int64_t field) { hash = (hash ^ static_cast<uint64_t>(field)) * 0x9E3779B97F4A7C15; };
    const auto kind = [](const Tensor& t) {
      return static_cast<int64_t>(t.type) << 8 | static_cast<int64_t>(t.layout) << 4 |
             (t.cast ? static_cast<int64_t>(*t.cast) + 1 : 0);
    };
    add(p->out.d), add(p->out.h), add(p->out.w);
    add(kind(p->x) << 24 | kind(p->w) << 12 | kind(p->y));
  }
  return static_cast<uint32_t>(hash >> 32);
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

class FindDb::Loader {
 public:
  // Reserved room costs no memory until it is written, and spares the copies that growing would make.
  explicit Loader(FindDb& db) : db_(db) {
    std::error_code error;
    const size_t bytes = std::filesystem::file_size(db.path_, error);
    const size_t expected = error ? 0 : std::min(bytes, kMostBytesExpected);
    db.keys_.reserve(expected / 2);
    db.entries_.reserve(expected / 60);
    db.starts_.reserve(expected / 100);
    db.slots_.resize(std::bit_ceil(std::max(expected / 200, db.slots_.size())));
  }

  absl::Status AddLine(const Line& line) {
    // An export marks its records before it writes them, so marks read after the file is open cover all that it holds.
    if (!predictions_) {
      FP_ASSIGN_OR_RETURN(predictions_, Predictions::Load(db_.path_));
    }
    const absl::Status status = predictions_->Marks(line.text) ? AddWithoutPredictions(line) : AddRecord(line);
    if (status.ok()) return absl::OkStatus();
    NoteDamage(line.number, status);
    return keyless_lines_ > kMaxKeylessLines ? TooManyKeylessLines(db_.path_, line.number) : absl::OkStatus();
  }

  bool saw_key() const { return saw_key_; }

 private:
  void NoteDamage(int64_t line, const absl::Status& cause) {
    if (db_.damaged_.count == 0) db_.first_damage_ = MessageOf(cause);
    db_.damaged_.Add(line);
  }

  absl::Status NoKey(absl::Status cause) {
    ++keyless_lines_;
    return cause;
  }

  absl::Status AddWithoutPredictions(const Line& line) {
    saw_key_ = true;
    db_.predicted_keys_.emplace(Trim(line.text.substr(0, line.text.find('='))));
    const std::string measured = predictions_->Strip(line.text);
    return measured.empty() ? absl::OkStatus() : AddRecord({line.number, measured});
  }

  absl::Status AddRecord(const Line& line) {
    if (line.too_long) return NoKey(BadInput("the line is longer than 1 MiB"));
    std::string_view values = line.text;
    const std::string_view key = Trim(TakeUntil(values, '='));
    if (absl::Status status = key_reader_.Read(key); !status.ok()) return NoKey(std::move(status));
    const Problem& problem = key_reader_.problem();
    saw_key_ = true;
    if (values.empty()) return BadInput("the key has no entries");
    const uint32_t hash = ShortHash(problem);
    // The index is larger than the cache, so the entries are parsed while the slot is on its way.
    __builtin_prefetch(&db_.slots_[hash & (db_.slots_.size() - 1)]);
    usual_.clear();
    TakeUsualEntries(values, problem, usual_);
    const size_t slot = db_.Probe(problem, hash);
    if (const uint32_t earlier = db_.slots_[slot].record_plus_one; earlier != 0) {
      return BadInput("the key of line %d occurs again", db_.starts_[earlier - 1].line);
    }

    AddEntries(values, problem, line.number);
    if (db_.entries_.size() == db_.starts_.back().entry) return absl::OkStatus();
    db_.keys_ += key;
    db_.starts_.back().line = static_cast<uint32_t>(line.number);
    db_.starts_.push_back({static_cast<uint32_t>(db_.keys_.size()), static_cast<uint32_t>(db_.entries_.size()), 0});
    db_.slots_[slot] = {hash, static_cast<uint32_t>(db_.size())};
    if (db_.size() * 4 > db_.slots_.size() * 3) GrowSlots();
    return absl::OkStatus();
  }

  // Those in `usual_`, then those in `values`, which is the rest of the line.
  void AddEntries(std::string_view values, const Problem& problem, int64_t line) {
    // A torn line runs into the next, whose entries belong to another problem.
    if (const size_t next_record = values.find('='); next_record != std::string_view::npos) {
      NoteDamage(line, BadInput("two records run together"));
      const size_t last_whole = values.rfind(';', next_record);
      values = values.substr(0, last_whole == std::string_view::npos ? 0 : last_whole);
    }
    for (const EntryText& entry : usual_) AddEntry(entry, line);
    while (!values.empty()) {
      if (const absl::StatusOr<EntryText> entry = ParseEntry(TakeUntil(values, ';'), problem); entry.ok()) {
        AddEntry(*entry, line);
      } else {
        NoteDamage(line, entry.status());
      }
    }
  }

  [[gnu::flatten]] void AddEntry(const EntryText& entry, int64_t line) {
    const uint32_t name = Intern(entry.solver);
    if (std::exchange(last_line_of_name_[name], line) == line) return NoteRepeat(entry.solver, line);
    Count(db_.names_[name].uses, line);
    // Field by field: a copy of the whole would wait for these stores.
    Entry& added = db_.entries_.emplace_back();
    added.time_ms = entry.time_ms;
    added.workspace_bytes = entry.workspace_bytes;
    added.name = name;
  }

  [[gnu::noinline]] void NoteRepeat(std::string_view solver, int64_t line) {
    NoteDamage(line, BadInput("%s occurs twice in the record", Quoted(solver)));
  }

  uint32_t Intern(std::string_view name) {
    // Names differ towards their ends, so those mostly tell which it is.
    const std::string_view end = name.substr(std::max<size_t>(name.size(), 16) - 16);
    uint32_t& guess = guesses_[(ShortTextHash()(end) + name.size()) % guesses_.size()];
    if (guess >= db_.names_.size() || db_.names_[guess].text != name) guess = FindOrAddName(name);
    return guess;
  }

  [[gnu::noinline]] uint32_t FindOrAddName(std::string_view name) {
    if (const auto known = name_indices_.find(name); known != name_indices_.end()) return known->second;
    db_.names_.push_back({std::string(name), {}});
    last_line_of_name_.push_back(0);
    return name_indices_[db_.names_.back().text] = static_cast<uint32_t>(db_.names_.size() - 1);
  }

  void GrowSlots() {
    HugeVector<Slot> grown(db_.slots_.size() * 2);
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
  KeyReader key_reader_;
  std::vector<EntryText> usual_;
  TextMap<uint32_t> name_indices_;
  std::array<uint32_t, 1024> guesses_{};
  std::vector<int64_t> last_line_of_name_;
  int64_t keyless_lines_ = 0;
  bool saw_key_ = false;
};

// Only keys that parsed are stored.
Problem FindDb::Record::problem() const { return ParseKey(key).value(); }

absl::StatusOr<FindDb> FindDb::Load(const std::string& path) try {
  FindDb db;
  db.path_ = path;
  Loader loader(db);
  absl::Status status = ForEachLine(path, [&](const Line& line) { return loader.AddLine(line); }, {}, kDatabaseLimits);
  if (absl::IsDataLoss(status) && db.size() > 0) {
    db.cut_short_ = MessageOf(status).substr(path.size() + 2);
  } else if (!status.ok()) {
    return status;
  }
  if (db.damaged_.count > 0 && !loader.saw_key()) {
    return BadInput("%s:%d: not a find-db: %s", path, db.damaged_.first_lines.front(), db.first_damage_);
  }
  return db;
} catch (const std::bad_alloc&) {
  return OutOfMemory(path);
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
