#include "workflows/databases/rewriter.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

size_t HashOfLine(std::string_view line) { return std::hash<std::string_view>()(Trim(line)); }

}  // namespace

Rewriter::Rewriter(const LockedDb& output, std::string path, std::span<const std::string> inputs)
    : output_(output), file_(output.StartReplacing()), written_{std::move(path)} {
  const auto is_output = [&](const std::string& input) { return IsSameFile(input, written_.path); };
  replaces_other_file_ = PathExists(written_.path) && std::ranges::none_of(inputs, is_output);
}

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
  if (line.empty()) return;
  ++written_.records;
  const size_t start = pending_.size();
  line.AppendTo(pending_);
  if (replaces_other_file_) line_hashes_.push_back(HashOfLine(std::string_view(pending_).substr(start)));
  if (pending_.size() < kPieceBytes) return;
  file_.Append(pending_);
  pending_.clear();
}

void Rewriter::Count(const std::string& input, const MendTally& tally) {
  written_.tally += tally;
  lost_in_place_ = lost_in_place_ || (tally.lost_any() && IsSameFile(input, written_.path));
}

absl::Status Rewriter::CountReplacedRecords() {
  std::ranges::sort(line_hashes_);
  FP_ASSIGN_OR_RETURN(TextSource source, TextSource::Open(written_.path, kDatabaseLimits));
  return ForEveryLine(source, [&](const Line& line) {
    if (!line.IsBlank() && !std::ranges::binary_search(line_hashes_, HashOfLine(line.text))) {
      ++written_.replaced_records;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<Written> Rewriter::Finish(const Provenance& provenance) && {
  file_.Append(pending_);
  FP_ASSIGN_OR_RETURN(SideFile side_file, SideFile::Load(written_.path));
  if (replaces_other_file_) FP_RETURN_IF_ERROR(CountReplacedRecords());
  if (lost_in_place_ || written_.replaced_records > 0) {
    FP_ASSIGN_OR_RETURN(written_.original, KeepAside(written_.path));
  }
  if (std::exchange(side_file.provenance, provenance) != provenance) FP_RETURN_IF_ERROR(side_file.Save(written_.path));
  FP_RETURN_IF_ERROR(output_.Commit(file_));
  return std::move(written_);
}

}  // namespace firstpick
