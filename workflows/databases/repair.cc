#include "workflows/databases/repair.h"

#include "engine/base/status.h"
#include "workflows/databases/perf_dbs.h"

namespace firstpick {

absl::StatusOr<Repaired> Repair(RepairRequest request, const workflows::Notify& notify) {
  const MergeRequest as_merge{{request.audit.path}, request.out, MergePolicy::kFirst, request.audit.choices};
  if (IsPerfDb(request.audit.path)) {
    FP_ASSIGN_OR_RETURN(Merged merged, MergePerfDbs(as_merge, notify));
    return Repaired{std::move(merged.written), merged.rewritten};
  }
  if (!request.drop_flagged) request.audit.kinds = request.audit.kinds.WithoutDoubts();
  FP_ASSIGN_OR_RETURN(const MergeFiles files, MergeFiles::Of(as_merge));
  FP_ASSIGN_OR_RETURN(const LockedDb output, LockedDb::Acquire(request.out));
  FP_ASSIGN_OR_RETURN(const AuditSubject subject, AuditSubject::OpenForChange(request.audit, notify));
  const DbDocument& document = *subject.document;
  std::optional<AuditReport> report;
  if (request.drop_flagged) report.emplace(subject);

  Rewriter rewriter(output, request.out, as_merge.paths);
  const bool keeps_predictions = rewriter.KeepsPredictionsOf(document, notify);
  Checker checker(document, subject.judge, subject.kinds.WithoutDoubts());
  MendTally tally;
  Repaired repaired;
  for (size_t i = 0; i < document.size(); ++i) {
    if (document[i].standing == DbDocument::Standing::kPrediction && !keeps_predictions) continue;
    checker.Check(i);
    const int64_t unjudged = tally.unjudged_records;
    const MendedLine line = checker.Mend(tally);
    if (line.empty()) continue;
    if (report && report->IsDoubted(i) && tally.unjudged_records == unjudged) {
      ++tally.dropped_records;
      tally.dropped_entries += std::ssize(line.entries);
      continue;
    }
    repaired.rewritten += line.bytes.empty() ? 1 : 0;
    rewriter.Add(line);
  }
  rewriter.Count(document.path(), tally);
  FP_ASSIGN_OR_RETURN(repaired.written,
                      std::move(rewriter).Finish(files.WithDevice(document.measurements().provenance)));
  return repaired;
}

}  // namespace firstpick
