// One entry under `solvers` in a rule file, compiled. docs/rules.md describes its fields.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "engine/base/document.h"
#include "engine/problem/solution.h"
#include "rules/language/compiler.h"

namespace firstpick::rules {

struct Clause {
  std::string_view name;
  Compiled condition;
  std::string_view veto;  // the evidence, if the clause is one
};

struct SolverRule {
  const std::string& NameIn(Version version) const {
    return former_name_until && version <= *former_name_until ? solver.aliases.back() : solver.name;
  }
  int64_t IdIn(Version version) const { return former_id_until && version <= *former_id_until ? former_id : solver.id; }

  Solver solver;  // under its newest name and id
  std::optional<Version> former_name_until;
  std::optional<Version> former_id_until;
  int64_t former_id = 0;
  std::vector<std::string> own_kernel_on;  // architectures where the models of others do not describe it
  std::vector<Clause> clauses;
  std::optional<Compiled> workspace;  // nothing when only a record can tell
  NodeId estimate = kZero;
  NodeId better_estimate = kZero;
  NodeId deterministic = kOne;
};

// Appends the entry's solver, or one for each of its variants, in each configuration. They point into `document`.
absl::Status CompileSolverEntry(const Document& document, const YamlNode& entry,
                                std::span<const std::string> architectures, Compiler& compiler,
                                std::vector<SolverRule>& rules);

}  // namespace firstpick::rules
