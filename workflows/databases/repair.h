// Acts on an audit's findings. A record that has none keeps its bytes.
#pragma once

#include <span>

#include "engine/db/db_document.h"
#include "workflows/databases/finding.h"

namespace firstpick {

// Corrects names, algorithms and workspace, and removes the entries that cannot be used. Doubts change nothing.
// Records may then point into the solvers of the audit. Those left without entries stay in the list.
void MendFaults(std::span<const Finding> findings, DbDocument& document);

// Takes all entries from each record that has a finding other than a duplicate.
void DropFlagged(std::span<const Finding> findings, DbDocument& document);

}  // namespace firstpick
