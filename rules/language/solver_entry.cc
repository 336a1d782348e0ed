#include "rules/language/solver_entry.h"

#include <algorithm>
#include <array>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick::rules {
namespace {

// A variant may have all but the last two.
constexpr auto kFields = std::to_array<std::string_view>(
    {"name",          "id",          "algorithm", "operation",     "since",           "until",
     "architectures", "former_name", "former_id", "own_kernel_on", "needs_compile",   "deterministic",
     "disabled_by",   "enabled_by",  "workspace", "estimate",      "better_estimate", "timed_as",
     "undecided",     "tunable",     "with",      "parameters",    "require",         "variants"});
constexpr auto kImpliedClauses =
    std::to_array<std::string_view>({"operation", "version", "architecture", "enabled", "workspace"});

// Some checks take time by the square of these. The built-in catalogues stay far below them.
constexpr size_t kMaxSolvers = 10'000;
constexpr size_t kMaxItems = 1000;

absl::Status CheckLength(const Document& document, std::span<const YamlNode> items, std::string_view what) {
  if (items.size() <= kMaxItems) return absl::OkStatus();
  return document.ErrorAt(items[kMaxItems].position, absl::StrFormat("more than the limit of 1,000 %s", what));
}

struct Choice {
  std::string_view parameter;
  const YamlNode* value;
};
using Configuration = std::vector<Choice>;

// Every choice of one value for each parameter. With no parameters that is one empty configuration.
absl::StatusOr<std::vector<Configuration>> ReadConfigurations(const Document& document, const YamlNode* parameters) {
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> lists, document.Map(parameters));
  FP_RETURN_IF_ERROR(CheckLength(document, lists, "parameters"));
  std::vector<Configuration> configurations(1);
  for (const YamlNode& list : lists) {
    FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> values, document.List(&list));
    if (values.empty()) return document.ErrorAt(list.key_position, "a parameter needs a value");
    if (configurations.size() * values.size() > kMaxItems) {
      return document.ErrorAt(list.key_position, "more than the limit of 1,000 configurations");
    }
    for (const YamlNode& value : values) {
      if (!IsIdentifier(value.text) && !ParseNumber<int64_t>(value.text)) {
        return document.ErrorAt(value.position, "a parameter's value is an integer or a name");
      }
      if (std::ranges::count(values, value.text, &YamlNode::text) > 1) {
        return document.ErrorAt(value.position, "the parameter has this value twice");
      }
    }
    std::vector<Configuration> longer;
    for (const Configuration& start : configurations) {
      for (const YamlNode& value : values) longer.emplace_back(start).push_back({list.key, &value});
    }
    configurations = std::move(longer);
  }
  return configurations;
}

// Reads one solver in one configuration: a variant's fields over those of its entry.
class SolverReader {
 public:
  SolverReader(const Document& document, const YamlNode& entry, const YamlNode& variant,
               const Configuration& configuration)
      : document_(document), entry_(entry), variant_(variant), configuration_(configuration) {}

  absl::StatusOr<SolverRule> Read(std::span<const std::string> architectures, Compiler& compiler,
                                  int64_t default_id) const {
    const bool declared = compiler.is_for_declared_operation();
    for (const std::string_view field : {"name", "id", "algorithm", "needs_compile", "require", "estimate"}) {
      if (Find(field) == nullptr && (!declared || field == "name")) return document_.Require(variant_, field).status();
    }
    if (const YamlNode* const operation = Find("operation"); declared && operation != nullptr) {
      return document_.ErrorAt(operation->key_position, "every solver here is for the declared operation");
    }
    SolverRule rule;
    rule.solver.id = default_id;
    if (declared) rule.solver.operation = Operation::kDeclared;
    FP_RETURN_IF_ERROR(ReadIdentity(rule));
    FP_RETURN_IF_ERROR(ReadAvailability(architectures, rule.solver));
    FP_RETURN_IF_ERROR(CompileFormulas(compiler, rule));
    FP_RETURN_IF_ERROR(CompileClauses(compiler, rule.clauses));
    return rule;
  }

 private:
  const YamlNode* Find(std::string_view field) const {
    const YamlNode* const own = variant_.Find(field);
    return own != nullptr ? own : entry_.Find(field);
  }

  absl::StatusOr<std::string> OptionalText(std::string_view field) const {
    const YamlNode* const node = Find(field);
    return node != nullptr ? document_.Text(*node) : std::string();
  }

  absl::StatusOr<std::optional<Version>> ReadVersion(const YamlNode* node) const {
    if (node == nullptr) return std::nullopt;
    const absl::StatusOr<Version> version = ParseVersion(node->text);
    if (!version.ok()) return document_.ErrorAt(node->position, MessageOf(version.status()));
    return *version;
  }

  // A name must survive in a find-db entry and in JSON as it is.
  absl::StatusOr<std::string> ReadName(const YamlNode& node) const {
    const auto fits = [](char c) {
      return c > ' ' && c <= '~' && std::string_view(":;,=\"\\").find(c) == std::string::npos;
    };
    if (!node.text.empty() && std::ranges::all_of(node.text, fits)) return node.text;
    return document_.ErrorAt(node.position, "a solver's name is ASCII without spaces and without : ; , = \" \\");
  }

  absl::Status ReadIdentity(SolverRule& rule) const {
    Solver& solver = rule.solver;
    FP_ASSIGN_OR_RETURN(solver.name, ReadName(*Find("name")));
    for (const Choice& choice : configuration_) {
      solver.config += (solver.config.empty() ? "" : ",") + choice.value->text;
      solver.parameters.emplace_back(choice.parameter);
    }
    solver.aliases = {solver.Label()};
    solver.rule_file = document_.path;
    solver.defined_at = absl::StrFormat("%s:%d", document_.path, Find("name")->position.line);
    if (const YamlNode* const id = Find("id")) {
      FP_ASSIGN_OR_RETURN(solver.id, document_.Integer(*id));
    }
    if (const YamlNode* const node = Find("algorithm")) {
      FP_ASSIGN_OR_RETURN(const size_t algorithm, document_.Choice(*node, "algorithm", kAlgorithmNames));
      solver.algorithm = static_cast<Algorithm>(algorithm);
    }
    if (const YamlNode* const node = Find("operation")) {
      FP_ASSIGN_OR_RETURN(const size_t operation, document_.Choice(*node, "operation", Enumerators(Type::kOperation)));
      solver.operation = static_cast<Operation>(operation);
    }
    for (const auto& [field, flag] :
         {std::pair("needs_compile", &solver.needs_compile), {"tunable", &solver.tunable}}) {
      if (const YamlNode* const node = Find(field)) {
        FP_ASSIGN_OR_RETURN(*flag, document_.Boolean(*node));
      }
    }
    FP_ASSIGN_OR_RETURN(solver.timed_as, OptionalText("timed_as"));
    FP_ASSIGN_OR_RETURN(rule.own_kernel_on, document_.TextList(Find("own_kernel_on")));
    FP_ASSIGN_OR_RETURN(const std::string undecided, OptionalText("undecided"));
    solver.undecided = Trim(undecided);
    if (const YamlNode* const former = Find("former_name")) {
      if (!configuration_.empty())
        return document_.ErrorAt(former->key_position, "a solver with parameters has one name");
      FP_RETURN_IF_ERROR(document_.CheckFields(*former, std::to_array<std::string_view>({"name", "until"})));
      FP_ASSIGN_OR_RETURN(const YamlNode* const name, document_.Require(*former, "name"));
      FP_ASSIGN_OR_RETURN(const YamlNode* const until, document_.Require(*former, "until"));
      FP_ASSIGN_OR_RETURN(solver.aliases.emplace_back(), ReadName(*name));
      FP_ASSIGN_OR_RETURN(rule.former_name_until, ReadVersion(until));
    }
    if (const YamlNode* const former = Find("former_id")) {
      FP_RETURN_IF_ERROR(document_.CheckFields(*former, std::to_array<std::string_view>({"id", "until"})));
      FP_ASSIGN_OR_RETURN(const YamlNode* const id, document_.Require(*former, "id"));
      FP_ASSIGN_OR_RETURN(const YamlNode* const until, document_.Require(*former, "until"));
      FP_ASSIGN_OR_RETURN(rule.former_id, document_.Integer(*id));
      FP_ASSIGN_OR_RETURN(rule.former_id_until, ReadVersion(until));
    }
    return absl::OkStatus();
  }

  absl::Status ReadAvailability(std::span<const std::string> architectures, Solver& solver) const {
    FP_ASSIGN_OR_RETURN(solver.since, ReadVersion(Find("since")));
    FP_ASSIGN_OR_RETURN(solver.until, ReadVersion(Find("until")));
    if (solver.since && solver.until && *solver.until < *solver.since) {
      return document_.ErrorAt(Find("until")->position, "'until' is earlier than 'since'");
    }
    FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> listed, document_.List(Find("architectures")));
    const std::vector<std::string_view> known(architectures.begin(), architectures.end());
    for (const YamlNode& item : listed) {
      FP_RETURN_IF_ERROR(document_.Choice(item, "architecture", known).status());
      solver.architectures.push_back(item.text);
    }
    FP_ASSIGN_OR_RETURN(solver.disabled_by, document_.TextList(Find("disabled_by")));
    FP_ASSIGN_OR_RETURN(solver.enabled_by, OptionalText("enabled_by"));
    return absl::OkStatus();
  }

  absl::Status CompileFormulas(Compiler& compiler, SolverRule& rule) const {
    compiler.BeginSolver();
    // The variant's bindings come last, and so win.
    for (const YamlNode* const owner : {&entry_, &variant_}) {
      FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> bindings, document_.Map(owner->Find("with")));
      FP_RETURN_IF_ERROR(CheckLength(document_, bindings, "names under 'with'"));
      for (const YamlNode& binding : bindings) {
        FP_RETURN_IF_ERROR(compiler.DefineLocal(binding.key, {&document_, &binding}));
      }
    }
    for (const auto& [parameter, value] : configuration_) {
      FP_RETURN_IF_ERROR(compiler.DefineLocal(parameter, {&document_, value}));
    }
    const YamlNode* const workspace = Find("workspace");
    if (workspace == nullptr) {
      rule.workspace = Compiled{.node = kZero, .watches = {}, .source = {&document_, &variant_}};
      compiler.DefineNoWorkspace();
    } else if (workspace->text != "recorded") {
      FP_RETURN_IF_ERROR(compiler.DefineLocal("workspace", {&document_, workspace}));
      FP_ASSIGN_OR_RETURN(rule.workspace, compiler.Compile({&document_, workspace}, Type::kInteger));
    }
    if (const YamlNode* const node = Find("estimate")) {
      FP_ASSIGN_OR_RETURN(const Compiled estimate, compiler.Compile({&document_, node}, Type::kReal));
      rule.estimate = estimate.node;
    }
    if (const YamlNode* const node = Find("better_estimate")) {
      FP_ASSIGN_OR_RETURN(const Compiled estimate, compiler.Compile({&document_, node}, Type::kReal));
      rule.better_estimate = estimate.node;
    }
    if (const YamlNode* const node = Find("deterministic")) {
      FP_ASSIGN_OR_RETURN(const Compiled deterministic, compiler.Compile({&document_, node}, Type::kBoolean));
      rule.deterministic = deterministic.node;
    }
    return absl::OkStatus();
  }

  absl::Status CompileClauses(Compiler& compiler, std::vector<Clause>& clauses) const {
    FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> items, document_.List(entry_.Find("require")));
    FP_RETURN_IF_ERROR(CheckLength(document_, items, "clauses"));
    clauses.reserve(items.size());
    for (const YamlNode& item : items) {
      const bool is_map = item.kind == YamlNode::Kind::kMap;
      const bool is_veto = is_map && item.children.size() == 2 && item.children.back().key == "veto";
      const bool named = is_veto || (is_map && item.children.size() == 1);
      const std::string_view veto = is_veto ? Trim(item.children.back().text) : std::string_view();
      if (is_veto && veto.empty()) return document_.ErrorAt(item.position, "a veto names its evidence in a sentence");
      const YamlNode& expression = named ? item.children.front() : item;
      const std::string_view name = named ? expression.key : expression.text;
      if (!IsIdentifier(name)) {
        return document_.ErrorAt(item.position, "a clause is 'name: expression', or the name of a definition");
      }
      if (std::ranges::find(clauses, name, &Clause::name) != clauses.end() ||
          std::ranges::find(kImpliedClauses, name) != kImpliedClauses.end()) {
        return document_.ErrorAt(item.position, absl::StrFormat("the solver already has a clause named '%s'", name));
      }
      FP_ASSIGN_OR_RETURN(Compiled condition, compiler.Compile({&document_, &expression}, Type::kBoolean));
      clauses.push_back({name, std::move(condition), veto});
    }
    return absl::OkStatus();
  }

  const Document& document_;
  const YamlNode& entry_;
  const YamlNode& variant_;
  const Configuration& configuration_;
};

}  // namespace

absl::Status CompileSolverEntry(const Document& document, const YamlNode& entry,
                                std::span<const std::string> architectures, Compiler& compiler,
                                std::vector<SolverRule>& rules) {
  FP_RETURN_IF_ERROR(document.CheckFields(entry, kFields));
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> variants, document.List(entry.Find("variants")));
  for (const YamlNode& variant : variants) {
    FP_RETURN_IF_ERROR(document.CheckFields(variant, std::span(kFields).first(kFields.size() - 2)));
  }
  for (const YamlNode& variant : variants.empty() ? std::span(&entry, 1) : variants) {
    const YamlNode* const own = variant.Find("parameters");
    FP_ASSIGN_OR_RETURN(const std::vector<Configuration> configurations,
                        ReadConfigurations(document, own != nullptr ? own : entry.Find("parameters")));
    const int64_t default_id = std::ssize(rules) + 1;
    for (const Configuration& configuration : configurations) {
      if (rules.size() == kMaxSolvers)
        return document.ErrorAt(variant.position, "more than the limit of 10,000 solvers");
      FP_ASSIGN_OR_RETURN(
          SolverRule rule,
          SolverReader(document, entry, variant, configuration).Read(architectures, compiler, default_id));
      rules.push_back(std::move(rule));
    }
  }
  return absl::OkStatus();
}

}  // namespace firstpick::rules
