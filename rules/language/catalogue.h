// A set of solvers with their compiled rules, before any device or version is chosen.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/document.h"
#include "engine/rank/catalogue_info.h"
#include "rules/language/declaration.h"
#include "rules/language/graph.h"
#include "rules/language/solver_entry.h"

namespace firstpick::rules {

// The `format` of a rule file.
inline constexpr int kFormat = 1;

class Catalogue {
 public:
  // Errors read "file:line:column: cause". A solver in `additions` replaces one of its name in `documents`.
  // What a file says under `catalogue` amends `info`.
  static absl::StatusOr<std::shared_ptr<const Catalogue>> Compile(std::vector<Document> documents,
                                                                  std::vector<Document> additions,
                                                                  std::span<const std::string> architectures,
                                                                  CatalogueInfo info = {});

  const CatalogueInfo& info() const { return info_; }
  // A catalogue that declares an operation serves no other, and takes its name unless it has one.
  const std::optional<Declaration>& declaration() const { return declaration_; }
  const Graph& graph() const { return graph_; }
  std::span<const SolverRule> rules() const { return rules_; }  // by id
  std::span<const std::string> architectures() const { return architectures_; }

 private:
  absl::Status ReadDeclaration(Compiler& compiler);
  absl::Status CompileDocuments(size_t first_addition);

  CatalogueInfo info_;
  // The rules point into these.
  std::vector<Document> documents_;
  std::vector<std::string> architectures_;
  Graph graph_;
  std::optional<Declaration> declaration_;
  std::vector<SolverRule> rules_;
};

}  // namespace firstpick::rules
