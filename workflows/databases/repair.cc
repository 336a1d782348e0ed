#include "workflows/databases/repair.h"

#include <algorithm>

namespace firstpick {
namespace {

void Mend(const Finding& fault, DbRecord& record) {
  const auto entry = std::ranges::find(record.entries, fault.solver, &DbEntry::solver);
  if (entry == record.entries.end()) return;
  record.bytes = {};
  if (fault.kind == FindingKind::kWrongAlgorithm) {
    entry->algorithm = fault.known_as->algorithm;
  } else if (fault.kind == FindingKind::kWrongWorkspace) {
    entry->workspace_bytes = fault.right_workspace_bytes;
  } else if (fault.kind == FindingKind::kRenamedSolver &&
             std::ranges::count(record.entries, fault.known_as->name, &DbEntry::solver) == 0) {
    entry->solver = fault.known_as->name;
  } else {
    record.entries.erase(entry);
  }
}

}  // namespace

void MendFaults(std::span<const Finding> findings, DbDocument& document) {
  // Findings name an entry as the file does, so renaming comes last.
  for (const bool renaming : {false, true}) {
    for (const Finding& finding : findings) {
      const bool mended_in_reading = finding.kind == FindingKind::kMalformed || finding.kind == FindingKind::kDuplicate;
      if (mended_in_reading || IsDoubt(finding.kind)) continue;
      if (renaming == (finding.kind == FindingKind::kRenamedSolver)) Mend(finding, document.records[*finding.record]);
    }
  }
}

void DropFlagged(std::span<const Finding> findings, DbDocument& document) {
  for (const Finding& finding : findings) {
    // MIOpen uses the first of duplicates, so they cast no doubt on it.
    if (finding.record && finding.kind != FindingKind::kDuplicate) document.records[*finding.record].entries.clear();
  }
}

}  // namespace firstpick
