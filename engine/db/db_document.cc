#include "engine/db/db_document.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/entry.h"
#include "engine/db/side_file.h"
#include "engine/io/line_reader.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

// A record has an entry for each solver at most; the limit keeps the search for duplicates short.
constexpr size_t kMaxEntries = 1000;

bool IsTorn(std::string_view algorithm, const Problem& problem) {
  if (algorithm.find_first_of(",:") != std::string_view::npos) return true;
  for (size_t i = 0; i < kAlgorithmNames.size(); ++i) {
    if (AlgorithmName(static_cast<Algorithm>(i), problem).starts_with(algorithm)) return true;
  }
  return false;
}

class Parser {
 public:
  Parser(DbDocument& document, const SideFile& predictions) : document_(document), predictions_(predictions) {}

  void AddLine(const DbLine& line) {
    line_ = line.number;
    key_.clear();
    if (line.text.starts_with('#')) return NoKey("a find-db has no comments");
    if (line.text.size() > kMaxLineBytes) return NoKey("the line is longer than 1 MiB");
    std::string_view values = line.text;
    const std::string_view spelled = TakeUntil(values, '=');
    absl::StatusOr<Problem> problem = ParseKey(Trim(spelled));
    if (!problem.ok()) return NoKey(absl::StrFormat("%s is no key: %s", Quoted(spelled), MessageOf(problem.status())));
    AppendKey(key_, *problem);
    saw_key_ = true;
    if (values.empty()) return Fault("the key has no entries");

    DbRecord record{line.number, *problem, {}, line.bytes};
    const size_t faults_before = document_.faults.size();
    if (spelled != key_) Fault(absl::StrFormat("MIOpen never finds the key spelled %s", Quoted(spelled)));
    if (line.bytes.ends_with('\r')) {
      Fault("the line ends in a carriage return, which MIOpen takes for a part of the last entry");
    } else if (line.bytes != line.text) {
      Fault("white space or a byte-order mark surrounds the line, and MIOpen trims nothing");
    }
    marked_ = predictions_.Marks(line.text);
    predicted_.clear();
    AddEntries(values, record);
    const bool mixed = !predicted_.empty() && !record.entries.empty();
    if (mixed || document_.faults.size() > faults_before) record.bytes = {};
    if (!predicted_.empty()) document_.predictions.push_back({line.number, record.problem, predicted_, record.bytes});
    if (!record.entries.empty()) AddRecord(std::move(record), spelled == key_);
  }

  bool saw_key() const { return saw_key_; }
  int64_t keyless_lines() const { return keyless_lines_; }

 private:
  struct First {
    size_t record = 0;
    bool well_spelled = true;
  };

  void Fault(std::string message, std::string_view solver = {}, bool duplicate = false) {
    document_.faults.push_back({line_, duplicate, key_, std::string(solver), std::move(message)});
  }

  void NoKey(std::string message) {
    ++keyless_lines_;
    Fault(std::move(message));
  }

  void AddRecord(DbRecord record, bool well_spelled) {
    const auto [found, added] = firsts_.try_emplace(key_, First{document_.records.size(), well_spelled});
    if (added) return document_.records.push_back(std::move(record));
    DbRecord& first = document_.records[found->second.record];
    if (found->second.well_spelled || !well_spelled) {
      return Fault(absl::StrFormat("the key of line %d occurs again", first.line), {}, true);
    }
    // MIOpen compares strings, so this is the record that it uses.
    first = std::move(record);
    found->second.well_spelled = true;
  }

  void AddEntries(std::string_view values, DbRecord& record) {
    if (const size_t next_record = values.find('='); next_record != std::string_view::npos) {
      Fault("two records run together");
      const size_t last_whole = values.rfind(';', next_record);
      values = values.substr(0, last_whole == std::string_view::npos ? 0 : last_whole);
    }
    if (values.ends_with(';')) Fault("the record ends in a semicolon");
    const auto count = static_cast<size_t>(std::ranges::count(values, ';')) + 1;
    if (count > kMaxEntries) return Fault(absl::StrFormat("the record has over %d entries", kMaxEntries));
    record.entries.reserve(count);
    while (!values.empty()) {
      const std::string_view text = TakeUntil(values, ';');
      if (const absl::Status status = AddEntry(text, record); !status.ok()) {
        const size_t colon = text.find(':');
        Fault(std::string(MessageOf(status)), text.substr(0, colon == std::string_view::npos ? 0 : colon));
      }
    }
  }

  absl::Status AddEntry(std::string_view text, DbRecord& record) {
    FP_ASSIGN_OR_RETURN(const EntryFields fields, SplitEntry(text));
    FP_ASSIGN_OR_RETURN(const EntryText entry, ParseEntryNumbers(fields));
    const std::optional<Algorithm> algorithm = ParseAlgorithm(fields.algorithm, record.problem);
    if (!algorithm && IsTorn(fields.algorithm, record.problem)) return BadInput("the entry %s is torn", Quoted(text));
    if (std::ranges::count(record.entries, entry.solver, &DbEntry::solver) > 0) {
      Fault("the solver occurs twice in the record", entry.solver, true);
      return absl::OkStatus();
    }
    const size_t length = fields.solver.size() + fields.time.size() + fields.workspace.size() + fields.algorithm.size();
    if (!fields.older_form && length + 3 != text.size()) {
      Fault("white space surrounds a field, and MIOpen trims nothing", entry.solver);
    }
    const bool is_prediction = marked_ && predictions_.Marks(absl::StrFormat("%s=%s", key_, text));
    (is_prediction ? predicted_ : record.entries)
        .push_back({entry.solver, fields.time, entry.time_ms, entry.workspace_bytes, algorithm});
    return absl::OkStatus();
  }

  DbDocument& document_;
  const SideFile& predictions_;
  absl::flat_hash_map<std::string, First> firsts_;
  int64_t line_ = 0;
  std::string key_;
  bool marked_ = false;
  std::vector<DbEntry> predicted_;
  bool saw_key_ = false;
  int64_t keyless_lines_ = 0;
};

absl::StatusOr<DbDocument> ReadDocument(const std::string& path) {
  FP_ASSIGN_OR_RETURN(DbText text, ReadDbText(path));
  FP_ASSIGN_OR_RETURN(const SideFile predictions, SideFile::Load(path));
  DbDocument document{path, std::make_unique<const DbText>(std::move(text)), {}, {}, {}};
  // Room that is never written costs no memory, and few records are shorter than this.
  document.records.reserve(document.text->bytes.size() / 256);
  Parser parser(document, predictions);
  DbLines lines(document.text->bytes);
  int64_t last_line = 0;
  while (const std::optional<DbLine> line = lines.Next()) {
    last_line = line->number;
    const size_t kept = document.records.size() + document.predictions.size();
    parser.AddLine(*line);
    if (kept == document.records.size() + document.predictions.size()) ++document.unusable_lines;
    if (parser.keyless_lines() > kMaxKeylessLines) return TooManyKeylessLines(path, last_line);
  }
  if (last_line > 0 && !parser.saw_key()) {
    return BadInput("%s:%d: not a find-db: %s", path, document.faults.front().line, document.faults.front().message);
  }
  if (document.text->had_byte_order_mark) {
    document.faults.push_back({1, false, {}, {}, "MIOpen reads neither a byte-order mark nor UTF-16"});
  }
  if (const std::string& cause = document.text->cut_short; !cause.empty()) {
    document.faults.push_back({last_line + 1, false, {}, {}, "the rest of the file is lost: " + cause});
  }
  return document;
}

}  // namespace

absl::StatusOr<DbDocument> DbDocument::Load(const std::string& path) {
  try {
    return ReadDocument(path);
  } catch (const std::bad_alloc&) {
    return OutOfMemory(path);
  }
}

void AppendRecord(std::string& out, const DbRecord& record) {
  const auto has_algorithm = [](const DbEntry& entry) { return entry.algorithm.has_value(); };
  if (std::ranges::none_of(record.entries, has_algorithm)) return;
  if (!record.bytes.empty() && std::ranges::all_of(record.entries, has_algorithm)) {
    out += record.bytes;
  } else {
    AppendKey(out, record.problem);
    char separator = '=';
    for (const DbEntry& entry : record.entries) {
      if (!entry.algorithm) continue;
      out += std::exchange(separator, ';');
      out += JoinEntry({entry.solver, entry.time, std::to_string(entry.workspace_bytes),
                        AlgorithmName(*entry.algorithm, record.problem)});
    }
  }
  out += '\n';
}

}  // namespace firstpick
