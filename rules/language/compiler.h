// Resolves the names in expressions and turns them into graph nodes. Definitions are expanded where they are used.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "rules/language/graph.h"
#include "rules/language/syntax.h"
#include "rules/language/typed_operations.h"

namespace firstpick::rules {

// A name that an expression read, kept so that a rejection can show its value.
struct Watch {
  std::string_view name;
  Typed value;
};

struct Compiled {
  NodeId node = kZero;
  std::vector<Watch> watches;
  SourceText source;  // for the bare name of a definition, the definition
};

// The graph, the architectures and every document must outlive the compiler.
class Compiler {
 public:
  Compiler(Graph& graph, std::span<const std::string> architectures);

  // Takes a field of `define`: "name" or "name(a, b)", with its expression.
  absl::Status Define(const Document& document, const YamlNode& field);

  // Adds a name that every expression sees. Its text must outlive the compiler.
  void AddBuiltIn(std::string_view name, Typed value) { built_ins_[name] = value; }

  void AddVariable(std::string_view name, size_t index) {
    AddBuiltIn(name, {graph_.Variable(index), Variables()[index].type});
  }
  void AddConstant(std::string_view name, Value value) { AddBuiltIn(name, {graph_.Constant(value), Type::kInteger}); }
  absl::Status CheckNameIsFree(std::string_view name, const Document& document, Position position) const;

  // Hides the names that describe a convolution or a GEMM, and until ShowCosts those that follow from the costs.
  void KeepToDeclaredOperation();
  void ShowCosts();
  bool is_for_declared_operation() const { return declared_; }

  // Starts a solver, dropping the last one's local definitions.
  void BeginSolver();
  // Binds `name` for this solver alone: a field of `with`, or `workspace`.
  absl::Status DefineLocal(std::string_view name, const SourceText& source);
  // Binds `workspace` to 0, for a solver that does not state it.
  void DefineNoWorkspace();

  absl::StatusOr<Compiled> Compile(const SourceText& source, Type wanted);

  // Finds unknown names in the definitions that no solver used, and so nothing has checked.
  absl::Status CheckUnusedDefinitions() const;

 private:
  struct Expansion {
    Typed value;
    std::vector<Watch> watches;
    bool local = false;  // it read a local definition, so it holds for this solver only
  };
  struct Definition {
    std::string_view name;
    SourceText source;
    std::vector<std::string_view> parameters;
    const Syntax* body = nullptr;
    bool local = false;
    bool used = false;
    bool expanding = false;
  };
  struct Frame {
    SourceText source;
    std::span<const std::string_view> parameters;
    std::span<const Typed> arguments;
    Expansion& expansion;
  };
  using ExpansionKey = std::pair<const Definition*, std::vector<uint64_t>>;

  absl::StatusOr<const Syntax*> Parse(const SourceText& source);
  Definition* FindDefinition(std::string_view name);
  absl::Status UnknownNameError(const Syntax& syntax, const SourceText& source,
                                std::span<const std::string_view> parameters) const;
  absl::Status CheckNames(const Syntax& syntax, const Definition& definition) const;

  absl::StatusOr<Typed> Lower(const Syntax& syntax, const Frame& frame);
  absl::StatusOr<Typed> LowerName(const Syntax& syntax, const Frame& frame);
  absl::StatusOr<Typed> LowerApplication(const Syntax& syntax, const Frame& frame);
  absl::StatusOr<Typed> Expand(Definition& definition, const Syntax& use, std::span<const Typed> arguments,
                               const Frame& frame);

  Graph& graph_;
  const Syntax zero_{Syntax::Kind::kNumber, "0", {}};
  absl::flat_hash_map<std::string_view, Typed> built_ins_;
  absl::flat_hash_map<std::string_view, Definition*> globals_;
  std::deque<Definition> definitions_;
  std::deque<Definition> locals_;
  absl::flat_hash_set<std::string_view> local_names_ = {"workspace"};  // of every solver so far
  std::deque<Syntax> trees_;
  absl::flat_hash_map<const YamlNode*, const Syntax*> parsed_;
  absl::flat_hash_map<ExpansionKey, Expansion> global_expansions_;
  absl::flat_hash_map<ExpansionKey, Expansion> local_expansions_;
  // A local name hides a global one, so that other solvers' expansions may not hold for this one.
  bool hides_global_ = false;
  bool declared_ = false;
  int depth_ = 0;
  size_t steps_ = 0;
};

}  // namespace firstpick::rules
