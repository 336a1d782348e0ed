#include "workflows/databases/rewriter.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {

bool Rewriter::KeepsPredictionsOf(const DbDocument& document, const workflows::Notify& notify) const {
  if (document.predicted_records() == 0 || SideFile::PathFor(document.path()) == SideFile::PathFor(written_.path) ||
      IsSameFile(document.path(), written_.path)) {
    return true;
  }
  notify(absl::StrFormat("%s: left out the predictions of %s; `export` writes them anew", document.path(),
                         Counted(document.predicted_records(), "record", "records")));
  return false;
}

void Rewriter::Add(const MendedLine& line) {
  constexpr size_t kPieceBytes = size_t{1} << 20;
  written_.records += line.empty() ? 0 : 1;
  line.AppendTo(pending_);
  if (pending_.size() < kPieceBytes) return;
  file_.Append(pending_);
  pending_.clear();
}

absl::StatusOr<Written> Rewriter::Finish(const Provenance& provenance, const MendTally& tally, bool keep_original) && {
  file_.Append(pending_);
  written_.tally = tally;
  FP_ASSIGN_OR_RETURN(SideFile side_file, SideFile::Load(written_.path));
  if (keep_original) {
    FP_ASSIGN_OR_RETURN(written_.original, output_.KeepOriginal());
  }
  if (std::exchange(side_file.provenance, provenance) != provenance) FP_RETURN_IF_ERROR(side_file.Save(written_.path));
  FP_RETURN_IF_ERROR(output_.Commit(file_));
  return std::move(written_);
}

}  // namespace firstpick
