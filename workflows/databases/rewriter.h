// Writes the output of a repair or a merge, line by line.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "engine/db/locked_db.h"
#include "workflows/databases/checker.h"

namespace firstpick {

struct Written {
  std::string path;
  int64_t records = 0;
  MendTally tally = {};
  std::string original = {};  // where the earlier file is kept, if it was an input and has lost something
};

class Rewriter {
 public:
  // `output` is locked before the inputs are read, since it may be one of them.
  Rewriter(const LockedDb& output, std::string path)
      : output_(output), file_(output.StartReplacing()), written_{std::move(path)} {}

  // Whether the document's predictions stay. In any file but their own they would lose their mark, and a note says so.
  bool KeepsPredictionsOf(const DbDocument& document, const workflows::Notify& notify) const;
  void Add(const MendedLine& line);
  absl::StatusOr<Written> Finish(const Provenance& provenance, const MendTally& tally, bool keep_original) &&;

 private:
  const LockedDb& output_;
  AtomicFile file_;
  Written written_;
  std::string pending_;
};

}  // namespace firstpick
