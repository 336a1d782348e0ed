// Checks a find-db against the catalogue, the rules, the model, its own other records and its perf-db.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/db/db_document.h"
#include "engine/db/perf_db.h"
#include "engine/rank/rank_engine.h"
#include "workflows/databases/finding.h"

namespace firstpick {

// What a file is held against. The checks that need an absent part are left out.
struct AuditBasis {
  std::span<const Solver> solvers;  // named as in `version`; those of `engine`, if there is one
  std::optional<Version> version = std::nullopt;
  const RankEngine* engine = nullptr;
  const PerfDb* perf_db = nullptr;
  FindingKinds kinds = FindingKinds::All();
  // For how many rejections, the costliest, to name the clause. That takes far longer than a record's other checks.
  size_t rejections_explained = 1000;
};

// The greatest loss first, then by line.
std::vector<Finding> Audit(const DbDocument& document, const AuditBasis& basis);

}  // namespace firstpick
