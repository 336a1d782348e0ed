#include "engine/db/record_parser.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/usual_entry.h"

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

}  // namespace

ParsedLine& RecordParser::Parse(const Line& line) {
  parsed_.problem = nullptr;
  parsed_.entries.clear();
  parsed_.predictions.clear();
  parsed_.faults.clear();
  const auto damaged = [&](std::string message) -> ParsedLine& {
    parsed_.faults.push_back({LineFault::kDamage, std::move(message)});
    return parsed_;
  };
  std::string_view values = line.text;
  parsed_.key = Trim(TakeUntil(values, '='));
  if (line.too_long) return damaged("the line is longer than 1 MiB");
  if (line.IsComment()) return damaged("a find-db has no comments");
  if (const absl::Status status = keys_.Read(parsed_.key); !status.ok()) {
    return damaged(absl::StrFormat("%s is no key: %s", Quoted(parsed_.key), MessageOf(status)));
  }
  parsed_.problem = &keys_.problem();
  if (values.empty()) return damaged("the key has no entries");
  AddEntries(values);
  if (values.ends_with(';')) parsed_.faults.push_back({LineFault::kSpelling, "the record ends in a semicolon"});
  return parsed_;
}

void RecordParser::AddEntries(std::string_view values) {
  std::vector<EntryText>& entries = parsed_.entries;
  const auto* const convolution = std::get_if<Convolution>(parsed_.problem);
  if (convolution != nullptr && !side_file_.MarksKey(parsed_.key)) {
    while (!values.empty() && entries.size() < kMaxEntries && TakeUsualEntry(values, convolution->direction, entries)) {
      DropLastIfRepeated();
    }
  }
  // A torn line runs into the next, whose entries belong to another problem.
  if (const size_t next_record = values.find('='); next_record != std::string_view::npos) {
    parsed_.faults.push_back({LineFault::kDamage, "two records run together"});
    const size_t last_whole = values.rfind(';', next_record);
    values = values.substr(0, last_whole == std::string_view::npos ? 0 : last_whole);
  }
  while (!values.empty()) {
    if (entries.size() >= kMaxEntries || parsed_.faults.size() >= kMaxEntries) {
      return parsed_.faults.push_back({LineFault::kDamage, "the record has over 1,000 entries"});
    }
    const std::string_view text = TakeUntil(values, ';');
    if (const absl::Status status = AddUnusualEntry(text); !status.ok()) {
      const size_t colon = text.find(':');
      parsed_.faults.push_back({LineFault::kDamage, std::string(MessageOf(status)),
                                text.substr(0, colon == std::string_view::npos ? 0 : colon)});
    }
  }
}

absl::Status RecordParser::AddUnusualEntry(std::string_view text) {
  FP_ASSIGN_OR_RETURN(const EntryFields fields, SplitEntry(text));
  FP_ASSIGN_OR_RETURN(EntryText entry, ParseEntryNumbers(fields));
  entry.text = Trim(text);
  entry.algorithm = ParseAlgorithm(fields.algorithm, *parsed_.problem);
  if (!entry.algorithm && IsTorn(fields.algorithm, *parsed_.problem)) {
    return BadInput("the entry %s is torn", Quoted(text));
  }
  if (side_file_.MarksEntry(parsed_.key, entry.text)) {
    parsed_.predictions.push_back(entry);
    return absl::OkStatus();
  }
  const size_t before = parsed_.entries.size();
  parsed_.entries.push_back(entry);
  DropLastIfRepeated();
  if (parsed_.entries.size() == before) return absl::OkStatus();
  if (!entry.algorithm) {
    parsed_.faults.push_back({LineFault::kAlgorithm,
                              absl::StrFormat("%s is not an algorithm of this problem", Quoted(fields.algorithm)),
                              entry.solver});
  }
  if (!fields.older_form && JoinEntry(fields).size() != text.size()) {
    parsed_.faults.push_back(
        {LineFault::kSpelling, "white space surrounds a field, and MIOpen trims nothing", entry.solver});
  }
  return absl::OkStatus();
}

void RecordParser::DropLastIfRepeated() {
  std::vector<EntryText>& entries = parsed_.entries;
  const std::string_view solver = entries.back().solver;
  if (std::ranges::find(entries, solver, &EntryText::solver) == entries.end() - 1) return;
  entries.pop_back();
  parsed_.faults.push_back({LineFault::kDuplicate, Quoted(solver) + " occurs twice in the record", solver});
}

absl::Status KeylessLines::Add(const ParsedLine& parsed, int64_t line) {
  saw_key_ = saw_key_ || parsed.problem != nullptr;
  if (parsed.problem != nullptr) return absl::OkStatus();
  if (count_++ == 0) first_ = BadInput("%s:%d: not a find-db: %s", path_, line, parsed.faults.front().message);
  if (count_ <= kMaxKeylessLines) return absl::OkStatus();
  return BadInput("%s:%d: not a find-db: more than the limit of %s lines have no key", path_, line,
                  GroupDigits(kMaxKeylessLines));
}

}  // namespace firstpick
