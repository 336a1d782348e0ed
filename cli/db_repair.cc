#include <memory>

#include "cli/console.h"
#include "cli/db.h"
#include "engine/base/status.h"
#include "output/databases.h"

namespace firstpick::cli {
namespace {

struct RepairFlags {
  AuditFlags audit;
  std::string out;
  bool drop_flagged = false;
};

absl::StatusOr<Exit> RunRepair(const RepairFlags& flags) {
  FP_ASSIGN_OR_RETURN(AuditRequest audit, flags.audit.ToRequest());
  FP_ASSIGN_OR_RETURN(const Repaired repaired, Repair({std::move(audit), flags.out, flags.drop_flagged}, PrintNote));
  Print(flags.audit.shared.json ? output::RepairAsJson(repaired) : output::RepairAsText(repaired));
  return Exit::kFine;
}

}  // namespace

Command DbRepairCommand() {
  const auto flags = std::make_shared<RepairFlags>();
  Command command{
      .name = "repair",
      .summary = "Write a clean copy of a find-db or a text perf-db.",
      .details =
          "Corrects names, algorithms, workspace and line endings, and leaves out what is torn, duplicate, unknown,\n"
          "rejected or impossible. Every other record stays byte for byte. `db audit` shows what would change.\n"
          "If the output had anything that the copy lacks, it is kept as FILE.orig.\n\n"
          "Example: firstpick db repair gfx942130.HIP.fdb.txt --out clean/gfx942130.HIP.fdb.txt",
      .flags = {{"--out", "FILE", "The copy. Name the input to repair it in place.", &flags->out, true},
                {"--drop-flagged", "", "Leave out each record with a finding, so that MIOpen searches or falls back.",
                 &flags->drop_flagged}},
      .run = [flags] { return RunRepair(*flags); }};
  flags->audit.AddTo(command);
  return command;
}

}  // namespace firstpick::cli
