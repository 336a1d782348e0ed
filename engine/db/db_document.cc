#include "engine/db/db_document.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/key.h"

namespace firstpick {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 20;

// A key that starts with twelve fields of sizes, as every convolution's does, is neither torn nor garbled there.
bool StartsAsKey(std::string_view key) {
  if (key.starts_with("gemm-")) return std::ranges::count(key, '-') >= 4;
  const std::string_view sizes = key.substr(0, key.find_first_not_of("0123456789x-"));
  return std::ranges::count(sizes, '-') >= 12;
}

// Whether a line whose key does not parse is whole all the same: its key has a type, layout or suffix that firstpick
// does not know, or its algorithms are not a convolution's.
bool IsForeignRecord(std::string_view text) {
  const std::string_view key = TakeUntil(text, '=');
  const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '#' && c != ',' && c != ':'; };
  if (key.empty() || text.empty() || !std::ranges::all_of(key, is_plain)) return false;
  if (text.find('=') != std::string_view::npos) return false;
  bool of_another_operation = true;
  while (!text.empty()) {
    const absl::StatusOr<EntryFields> fields = SplitEntry(TakeUntil(text, ';'));
    if (!fields.ok() || !ParseEntryNumbers(*fields).ok()) return false;
    if (fields->algorithm.starts_with("miopenConvolution")) of_another_operation = false;
  }
  return of_another_operation || StartsAsKey(key);
}

}  // namespace

class DbDocument::Loader {
 public:
  explicit Loader(DbDocument& document) : document_(document), parser_(document.side_file_), keyless_(document.path_) {}

  absl::Status AddLine(const Line& line) {
    if (line.IsBlank()) return absl::OkStatus();
    StoredLine& stored = document_.lines_.emplace_back();
    stored.bytes = Keep(line.bytes);
    stored.number = static_cast<uint32_t>(line.number);
    stored.too_long = line.too_long;
    const Line kept = line.too_long ? line : LineOf(line.number, stored.bytes);
    const ParsedLine& parsed = parser_.Parse(kept);
    if (parsed.problem != nullptr) {
      Describe(parsed, stored);
    } else if (IsForeignRecord(kept.text)) {
      stored.key = parsed.key;
      stored.standing = Standing::kForeign;
    }
    if (stored.standing != Standing::kUnusable) SettleDuplicates(stored);
    return keyless_.Add(parsed, line.number);
  }

  absl::Status Finish() {
    document_.records_ = std::ranges::count_if(document_.lines_, [](const StoredLine& line) {
      return line.counts() && (line.standing == Standing::kRecord || line.standing == Standing::kMisspelled);
    });
    return keyless_.Finish();
  }

 private:
  std::string_view Keep(std::string_view bytes) {
    std::deque<std::string>& blocks = document_.blocks_;
    if (blocks.empty() || blocks.back().capacity() - blocks.back().size() < bytes.size()) {
      blocks.emplace_back().reserve(std::max(kBlockBytes, bytes.size()));
    }
    std::string& block = blocks.back().append(bytes);
    return std::string_view(block).substr(block.size() - bytes.size());
  }

  void Describe(const ParsedLine& parsed, StoredLine& stored) {
    key_.clear();
    AppendKey(key_, *parsed.problem);
    stored.key = key_ == parsed.key ? parsed.key : Keep(key_);
    if (!parsed.predictions.empty()) {
      ++document_.predicted_records_;
      stored.standing = Standing::kPrediction;
    }
    if (parsed.entries.empty()) return;
    stored.standing = key_ == parsed.key ? Standing::kRecord : Standing::kMisspelled;
    document_.measurements_.Add(*parsed.problem);
    for (const EntryText& entry : parsed.entries) {
      if (!document_.HasSolver(entry.solver)) document_.solver_names_.emplace(entry.solver, true);
    }
  }

  void SettleDuplicates(StoredLine& line) {
    const auto [found, added] = line_of_key_.try_emplace(line.key, &line);
    if (added) return;
    StoredLine* loser = &line;
    if (line.standing > found->second->standing) std::swap(loser, found->second);
    loser->yields_to = found->second->number;
  }

  DbDocument& document_;
  RecordParser parser_;
  KeylessLines keyless_;
  absl::flat_hash_map<std::string_view, StoredLine*, ShortTextHash> line_of_key_;
  std::string key_;
};

absl::StatusOr<std::unique_ptr<const DbDocument>> DbDocument::Load(const std::string& path) try {
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(path, kDatabaseLimits));
  auto document = std::make_unique<DbDocument>();
  document->path_ = path;
  document->is_utf16_ = source.is_utf16();
  FP_ASSIGN_OR_RETURN(document->side_file_, SideFile::Load(path));
  document->measurements_.provenance = document->side_file_.provenance;
  Loader loader(*document);
  FP_RETURN_IF_ERROR(ForEveryLine(source, [&](const Line& line) { return loader.AddLine(line); }));
  FP_RETURN_IF_ERROR(loader.Finish());
  return document;
} catch (const std::bad_alloc&) {
  return TooLargeForMemory(path);
}

ParsedLine& DbDocument::Reader::Read(size_t index) {
  const StoredLine& stored = document_[index];
  Line line = LineOf(stored.number, stored.bytes);
  line.too_long = stored.too_long;
  ParsedLine& parsed = parser_.Parse(line);
  const auto misspelled = [&](std::string why) { parsed.faults.push_back({LineFault::kSpelling, std::move(why)}); };
  if (parsed.problem != nullptr) {
    if (parsed.key != stored.key) misspelled("MIOpen never finds the key spelled " + Quoted(parsed.key));
    if (line.bytes.ends_with('\r')) {
      misspelled("the line ends in a carriage return, which MIOpen takes for a part of the last entry");
    } else if (line.bytes != line.text) {
      misspelled("white space or a byte-order mark surrounds the line, and MIOpen trims nothing");
    }
  }
  if (index == 0 && document_.is_utf16_) misspelled("MIOpen does not read UTF-16");
  if (stored.yields_to != 0) {
    parsed.entries.clear();
    parsed.predictions.clear();
    const bool predicted = stored.standing == Standing::kPrediction && stored.yields_to > stored.number;
    parsed.faults.push_back({LineFault::kDuplicate,
                             predicted
                                 ? absl::StrFormat("this prediction hides the measurement of line %d", stored.yields_to)
                                 : absl::StrFormat("the key of line %d occurs again", stored.yields_to)});
  }
  return parsed;
}

}  // namespace firstpick
