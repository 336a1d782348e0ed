// Writes the output of a repair or a merge, line by line. It keeps the earlier file aside if anything of that is lost.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/locked_db.h"
#include "workflows/databases/checker.h"

namespace firstpick {

struct Written {
  std::string path;
  int64_t records = 0;
  MendTally tally = {};
  std::string original = {};     // where the earlier file is kept, if the new one lacks something of it
  int64_t replaced_records = 0;  // those that the new file lacks, of an earlier file that was no input
};

class Rewriter {
 public:
  // `output` is locked before the inputs are read, since it may be one of them.
  Rewriter(const LockedDb& output, std::string path, std::span<const std::string> inputs);

  // Whether the document's predictions stay. They are for one build of MIOpen, so they go to no other file, and a note
  // says so.
  bool KeepsPredictionsOf(const DbDocument& document, const workflows::Notify& notify) const;
  void Add(const MendedLine& line);
  // Says what mending has left out of an input.
  void Count(const std::string& input, const MendTally& tally);
  absl::StatusOr<Written> Finish(const Provenance& provenance) &&;

 private:
  absl::Status CountReplacedRecords();

  const LockedDb& output_;
  AtomicFile file_;
  Written written_;
  std::string pending_;
  bool replaces_other_file_ = false;
  std::vector<size_t> line_hashes_;  // of what is written, if it does
  bool lost_in_place_ = false;
};

}  // namespace firstpick
