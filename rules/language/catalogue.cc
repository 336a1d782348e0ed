#include "rules/language/catalogue.h"

#include <algorithm>
#include <array>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "rules/language/description.h"

namespace firstpick::rules {
namespace {

bool ShareAName(const Solver& a, const Solver& b) {
  return a.name == b.name || std::ranges::find_first_of(a.aliases, b.aliases) != a.aliases.end();
}

// A user's file may be older than the day when a built-in solver got its id, and must still load.
bool HasRecentId(const SolverRule& rule) { return rule.former_id_until || rule.solver.since > Version{3, 5}; }

// For a user's solver, the first `built_in` of the earlier rules are the program's own. For any other it is 0.
absl::Status CheckUnique(std::span<const SolverRule> earlier, size_t built_in, const Solver& solver) {
  for (const SolverRule& rule : earlier) {
    const Solver& other = rule.solver;
    if (other.config != solver.config && other.name == solver.name && other.defined_at == solver.defined_at) continue;
    if (ShareAName(other, solver)) {
      return BadInput("%s: %s is already defined at %s", solver.defined_at, solver.name, other.defined_at);
    }
    if (other.id == solver.id && !(&rule < earlier.data() + built_in && HasRecentId(rule))) {
      return BadInput("%s: id %d already belongs to %s (%s)", solver.defined_at, solver.id, other.name,
                      other.defined_at);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckTimedAs(std::span<const SolverRule> rules, const Solver& solver) {
  if (solver.timed_as.empty()) return absl::OkStatus();
  std::vector<std::string_view> names;
  for (const SolverRule& rule : rules) names.push_back(rule.solver.aliases.front());
  if (std::ranges::count(names, solver.timed_as) > 0) return absl::OkStatus();
  return BadInput("%s: timed_as: %s", solver.defined_at, UnknownName("solver", solver.timed_as, names));
}

absl::Status ReadDefinitions(const Document& document, Compiler& compiler) {
  constexpr auto kFields = std::to_array<std::string_view>({"format", "catalogue", "operation", "define", "solvers"});
  FP_RETURN_IF_ERROR(document.CheckFields(document.root, kFields));
  FP_RETURN_IF_ERROR(document.CheckFormat(kFormat));
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> fields, document.Map(document.root.Find("define")));
  for (const YamlNode& field : fields) FP_RETURN_IF_ERROR(compiler.Define(document, field));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<SolverRule>> ReadSolvers(std::span<const Document> documents,
                                                    std::span<const std::string> architectures, Compiler& compiler) {
  std::vector<SolverRule> rules;
  for (const Document& document : documents) {
    FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> entries, document.List(document.root.Find("solvers")));
    for (const YamlNode& entry : entries) {
      FP_RETURN_IF_ERROR(CompileSolverEntry(document, entry, architectures, compiler, rules));
    }
  }
  return rules;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Catalogue>> Catalogue::Compile(std::vector<Document> documents,
                                                                    std::vector<Document> additions,
                                                                    std::span<const std::string> architectures,
                                                                    CatalogueInfo info) {
  auto catalogue = std::make_shared<Catalogue>();
  catalogue->info_ = std::move(info);
  const size_t first_addition = documents.size();
  catalogue->documents_ = std::move(documents);
  std::ranges::move(additions, std::back_inserter(catalogue->documents_));
  catalogue->architectures_.assign(architectures.begin(), architectures.end());
  FP_RETURN_IF_ERROR(catalogue->CompileDocuments(first_addition));
  return catalogue;
}

absl::Status Catalogue::ReadDeclaration(Compiler& compiler) {
  for (const Document& document : documents_) {
    const YamlNode* const node = document.root.Find("operation");
    if (node == nullptr) continue;
    if (declaration_) {
      return document.ErrorAt(node->key_position,
                              "a catalogue has one operation, and this one has " + declaration_->name);
    }
    FP_RETURN_IF_ERROR(declaration_.emplace().ReadNames(document, *node, compiler));
    if (info_.name.empty()) info_.name = info_.model = declaration_->name;
  }
  return absl::OkStatus();
}

absl::Status Catalogue::CompileDocuments(size_t first_addition) {
  Compiler compiler(graph_, architectures_);
  FP_RETURN_IF_ERROR(ReadDeclaration(compiler));
  const std::span<const Document> documents = documents_;
  for (const Document& document : documents) {
    FP_RETURN_IF_ERROR(ReadDefinitions(document, compiler));
    FP_RETURN_IF_ERROR(ReadDescription(document, info_));
  }
  if (declaration_) {
    FP_RETURN_IF_ERROR(declaration_->CompileCosts(compiler));
    info_.operations = {Operation::kDeclared};
  }
  FP_ASSIGN_OR_RETURN(rules_, ReadSolvers(documents.first(first_addition), architectures_, compiler));
  FP_ASSIGN_OR_RETURN(std::vector<SolverRule> added,
                      ReadSolvers(documents.subspan(first_addition), architectures_, compiler));
  FP_RETURN_IF_ERROR(compiler.CheckUnusedDefinitions());

  std::erase_if(rules_, [&](const SolverRule& rule) {
    return std::ranges::any_of(added, [&](const SolverRule& other) { return ShareAName(rule.solver, other.solver); });
  });
  const size_t built_in = rules_.size();
  std::ranges::move(added, std::back_inserter(rules_));
  for (size_t i = 0; i < rules_.size(); ++i) {
    FP_RETURN_IF_ERROR(CheckUnique(rules().first(i), i < built_in ? 0 : built_in, rules_[i].solver));
  }
  for (const SolverRule& rule : rules_) FP_RETURN_IF_ERROR(CheckTimedAs(rules_, rule.solver));
  for (SolverRule& rule : rules_) rule.solver.checked_per_problem = info_.checked_per_problem;
  std::ranges::stable_sort(rules_, {}, [](const SolverRule& rule) { return rule.solver.id; });
  return absl::OkStatus();
}

}  // namespace firstpick::rules
