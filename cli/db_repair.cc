#include <algorithm>
#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "cli/db_support.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "workflows/databases/repair.h"

namespace firstpick::cli {
namespace {

struct RepairFlags {
  AuditFlags audit;
  std::string file;
  std::string out;
  bool drop_flagged = false;
};

absl::StatusOr<Exit> Repair(const RepairFlags& flags) {
  FP_ASSIGN_OR_RETURN(FindingKinds kinds, flags.audit.Kinds());
  if (!flags.drop_flagged) kinds = kinds.WithoutDoubts();
  FP_ASSIGN_OR_RETURN(const LockedDb output, LockOutput(flags.out));
  FP_ASSIGN_OR_RETURN(DbDocument document, DbDocument::Load(flags.file));
  FP_ASSIGN_OR_RETURN(const Auditing auditing, flags.audit.Open(document, kinds, /*needs_device=*/false));
  const std::vector<Finding> findings = Audit(document, auditing.Basis(kinds));
  MendFaults(findings, document);
  if (flags.drop_flagged) DropFlagged(findings, document);

  std::vector<DbRecord> records = std::move(document.records);
  const int64_t dropped = std::ranges::count_if(records, [](const DbRecord& r) { return r.entries.empty(); });
  const int64_t rewritten =
      std::ranges::count_if(records, [](const DbRecord& r) { return !r.entries.empty() && r.bytes.empty(); });
  const int64_t skipped = document.unusable_lines;
  CarryPredictions(document, flags.out, records);
  std::ranges::stable_sort(records, {}, &DbRecord::line);
  FP_ASSIGN_OR_RETURN(const int64_t written, WriteRecords(output, records));

  std::string out;
  if (flags.audit.shared.json) {
    JsonWriter json(out);
    json.Object([&] {
      json.Field("file", flags.out);
      json.Field("records", written);
      json.Field("rewritten", rewritten);
      json.Field("dropped_records", dropped);
      json.Field("dropped_lines", skipped);
    });
  } else {
    out = absl::StrFormat("Wrote %s to %s, %s of them mended. Dropped %s and %s.\n",
                          Counted(written, "record", "records"), flags.out, GroupDigits(rewritten),
                          Counted(dropped, "record", "records"),
                          Counted(skipped, "damaged or duplicate line", "damaged or duplicate lines"));
  }
  Print(out);
  return Exit::kFine;
}

}  // namespace

Command DbRepairCommand() {
  const auto flags = std::make_shared<RepairFlags>();
  Command command{
      .name = "repair",
      .summary = "Write a clean copy of a find-db.",
      .details =
          "Corrects names, algorithms, workspace and line endings, and leaves out what is torn, duplicate, unknown,\n"
          "rejected or impossible. Every other record stays byte for byte. `db audit` shows what would change.",
      .flags = {{"FILE", "", "A find-db, plain or .bz2.", &flags->file, true},
                {"--out", "FILE", "The copy. Name the input to repair it in place.", &flags->out, true},
                {"--drop-flagged", "", "Leave out each record with a finding, so that MIOpen searches or falls back.",
                 &flags->drop_flagged}},
      .run = [flags] { return Repair(*flags); }};
  flags->audit.AddTo(command);
  return command;
}

}  // namespace firstpick::cli
