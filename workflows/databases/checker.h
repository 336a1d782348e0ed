// Checks one line of a find-db at a time against a judge, and mends it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/db/db_document.h"
#include "workflows/databases/finding.h"
#include "workflows/databases/judge.h"

namespace firstpick {

// What mending has left out, and what it has left alone.
struct MendTally {
  bool lost_any() const { return dropped_records + dropped_lines + dropped_entries > 0; }
  void operator+=(const MendTally& other);

  int64_t dropped_records = 0;   // that had entries, and lost them all
  int64_t dropped_lines = 0;     // damaged or duplicate
  int64_t dropped_entries = 0;   // with those of dropped records
  int64_t unjudged_records = 0;  // kept, though no catalogue knows their problem or some of their solvers
};

// A line as it is to be written. It points into the document and the judge.
struct MendedLine {
  bool empty() const { return bytes.empty() && entries.empty(); }
  void AppendTo(std::string& out) const;

  Problem problem;
  std::vector<EntryText> entries;
  std::string_view bytes;  // the line as it was read, if it needs no change
};

// One for each thread.
class Checker {
 public:
  Checker(const DbDocument& document, const Judge& judge, FindingKinds kinds);

  // Finds all but slow winners, which only the whole file shows. What follows is about this line, until the next call.
  std::span<const Finding> Check(size_t index);

  // Null if the line has no key.
  const Problem* problem() const { return parsed_->problem != nullptr ? &problem_ : nullptr; }
  std::span<const EntryText> entries() const { return parsed_->entries; }
  // The fastest entry that MIOpen could use once the faults are mended; null if there is none.
  const EntryText* winner() const { return usable_.empty() ? nullptr : usable_.front().entry; }
  // Names the clause behind a rejection, which takes far longer than a line's other checks.
  void Explain(Finding& rejected) const;

  // Corrects names, algorithms, workspace and spelling, and removes the entries that cannot be used. Doubts change
  // nothing, nor does what no catalogue can judge. A line of predictions alone keeps them.
  MendedLine Mend(MendTally& tally) const;

 private:
  struct Usable {
    const EntryText* entry = nullptr;
    const Solver* solver = nullptr;
  };

  const RankEngine* engine() const { return standard_ != nullptr ? standard_->engine() : nullptr; }
  const TimeModel* model() const { return engine() != nullptr ? engine()->model() : nullptr; }

  Finding& Add(FindingKind kind, std::string_view solver, std::string message, double loss_ms = 0);
  void CheckRecord();
  void CheckEntry(const EntryText& entry);
  bool CheckTime(const EntryText& entry, const Solver* solver);
  bool CheckNames(const EntryText& entry, const Solver& solver);
  void CheckOmissions();
  double LeadOfWinner() const;
  void CheckTuning();
  void CheckConfigs();
  double EstimateOf(std::string_view label) const;
  double LossOf(const Finding& fault) const;
  void MendEntry(const Finding& fault, std::vector<EntryText>& entries) const;

  const DbDocument& document_;
  const Judge& judge_;
  FindingKinds kinds_;
  DbDocument::Reader reader_;

  // Of the line in hand.
  const DbDocument::StoredLine* line_ = nullptr;
  const ParsedLine* parsed_ = nullptr;
  Problem problem_;  // canonical
  const Standard* standard_ = nullptr;
  bool unjudged_ = false;
  Candidates admitted_;
  std::vector<Usable> usable_;
  std::vector<Finding> findings_;
};

}  // namespace firstpick
