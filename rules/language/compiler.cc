#include "rules/language/compiler.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick::rules {
namespace {

// These bound the stack and the time that a file can ask for; the built-in catalogue stays far below them.
constexpr int kMaxDepth = 600;
constexpr uint32_t kMaxGraphDepth = 2000;
constexpr size_t kMaxSteps = 2'000'000;
constexpr size_t kMaxParameters = 1000;
constexpr size_t kMaxWatches = 12;

template <typename Range>
bool Contains(const Range& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void AddWatch(std::vector<Watch>& watches, const Watch& watch) {
  if (watches.size() < kMaxWatches && std::ranges::find(watches, watch.name, &Watch::name) == watches.end()) {
    watches.push_back(watch);
  }
}

absl::StatusOr<Typed> LowerLiteral(Graph& graph, const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::kVersion) {
    const absl::StatusOr<Version> version = ParseVersion(syntax.token.substr(1));
    if (!version.ok() || std::ranges::count(syntax.token, '.') != 1) {
      return BadInput("%s is not a version such as v3.5", Quoted(syntax.token));
    }
    return Typed{graph.Constant(ValueOf(*version)), Type::kVersion};
  }
  std::string digits(syntax.token);
  std::erase(digits, '_');
  if (std::ranges::all_of(digits, IsDigit)) {
    if (const auto integer = ParseNumber<int64_t>(digits)) return Typed{graph.Constant(*integer), Type::kInteger};
    return BadInput("%s does not fit 64 bits", Quoted(syntax.token));
  }
  if (const auto real = ParseNumber<double>(digits)) return Typed{graph.Constant(FromReal(*real)), Type::kReal};
  return BadInput("%s is not a number", Quoted(syntax.token));
}

absl::StatusOr<Typed> Placed(absl::StatusOr<Typed> result, const Syntax& syntax, const SourceText& source) {
  if (result.ok()) return result;
  return source.ErrorAt(syntax.token, MessageOf(result.status()));
}

size_t IndexOfVariable(std::string_view name) {
  return static_cast<size_t>(std::ranges::find(Variables(), name, &VariableInfo::name) - Variables().begin());
}

}  // namespace

Compiler::Compiler(Graph& graph, std::span<const std::string> architectures) : graph_(graph) {
  for (size_t i = 0; i < kVariableCount; ++i) {
    if (!Variables()[i].name.empty()) AddVariable(Variables()[i].name, i);
  }
  const auto add_enumerators = [&](const auto& names, Type type) {
    for (size_t i = 0; i < names.size(); ++i) built_ins_[names[i]] = {graph.Constant(static_cast<Value>(i)), type};
  };
  for (const Type type :
       {Type::kBoolean, Type::kOperation, Type::kDirection, Type::kLayout, Type::kDataType, Type::kFeature}) {
    add_enumerators(Enumerators(type), type);
  }
  add_enumerators(architectures, Type::kArchitecture);
}

void Compiler::KeepToDeclaredOperation() {
  declared_ = true;
  for (const VariableInfo& variable : Variables()) {
    if (variable.stage != Stage::kSetting) built_ins_.erase(variable.name);
  }
  for (const std::string_view name : {"vector_flops", "matrix_flops"}) AddVariable(name, IndexOfVariable(name));
  AddVariable("type", IndexOfVariable("x_type"));
  AddVariable("type_size", IndexOfVariable("x_size"));
}

void Compiler::ShowCosts() {
  for (const std::string_view name : {"flops", "tensor_bytes"}) AddVariable(name, IndexOfVariable(name));
}

absl::Status Compiler::CheckNameIsFree(std::string_view name, const Document& document, Position position) const {
  if (!IsIdentifier(name)) return document.ErrorAt(position, Quoted(name) + " cannot be a name");
  if (built_ins_.contains(name) || Contains(kBuiltInFunctions, name) || name == "flops" || name == "tensor_bytes") {
    return document.ErrorAt(position, Quoted(name) + " is built in");
  }
  return absl::OkStatus();
}

absl::Status Compiler::Define(const Document& document, const YamlNode& field) {
  std::string_view rest = field.key;
  Definition definition{.name = Trim(TakeUntil(rest, '(')), .source = {&document, &field}, .parameters = {}};
  FP_RETURN_IF_ERROR(CheckNameIsFree(definition.name, document, field.key_position));
  if (const auto earlier = globals_.find(definition.name); earlier != globals_.end()) {
    const SourceText& source = earlier->second->source;
    return document.ErrorAt(field.key_position, absl::StrFormat("'%s' is already defined at %s:%d", definition.name,
                                                                source.document->path, source.node->key_position.line));
  }
  if (definition.name == "workspace") return document.ErrorAt(field.key_position, "'workspace' is built in");
  if (field.key.find('(') != std::string::npos) {
    if (!ConsumeSuffix(rest, ")")) return document.ErrorAt(field.key_position, "the parameters lack their ')'");
    do {
      const std::string_view parameter = Trim(TakeUntil(rest, ','));
      if (!IsIdentifier(parameter) || Contains(definition.parameters, parameter)) {
        return document.ErrorAt(field.key_position, Quoted(parameter) + " cannot be a parameter's name");
      }
      definition.parameters.push_back(parameter);
      if (definition.parameters.size() > kMaxParameters) {
        return document.ErrorAt(field.key_position, "more than the limit of 1,000 parameters");
      }
    } while (!rest.empty());
  }
  FP_ASSIGN_OR_RETURN(definition.body, Parse(definition.source));
  Definition& stored = definitions_.emplace_back(std::move(definition));
  globals_[stored.name] = &stored;
  return absl::OkStatus();
}

void Compiler::BeginSolver() {
  locals_.clear();
  local_expansions_.clear();
  hides_global_ = false;
}

absl::Status Compiler::DefineLocal(std::string_view name, const SourceText& source) {
  FP_RETURN_IF_ERROR(CheckNameIsFree(name, *source.document, source.node->key_position));
  FP_ASSIGN_OR_RETURN(const Syntax* const body, Parse(source));
  locals_.push_front({.name = name, .source = source, .parameters = {}, .body = body, .local = true});
  hides_global_ |= globals_.contains(name);
  local_names_.insert(name);
  return absl::OkStatus();
}

void Compiler::DefineNoWorkspace() {
  locals_.push_front({.name = "workspace", .source = {}, .parameters = {}, .body = &zero_, .local = true});
}

absl::StatusOr<const Syntax*> Compiler::Parse(const SourceText& source) {
  if (const auto known = parsed_.find(source.node); known != parsed_.end()) return known->second;
  FP_ASSIGN_OR_RETURN(Syntax tree, ParseExpression(source));
  return parsed_[source.node] = &trees_.emplace_back(std::move(tree));
}

Compiler::Definition* Compiler::FindDefinition(std::string_view name) {
  if (const auto local = std::ranges::find(locals_, name, &Definition::name); local != locals_.end()) return &*local;
  const auto global = globals_.find(name);
  return global != globals_.end() ? global->second : nullptr;
}

absl::StatusOr<Compiled> Compiler::Compile(const SourceText& source, Type wanted) {
  FP_ASSIGN_OR_RETURN(const Syntax* const tree, Parse(source));
  Expansion expansion;
  FP_ASSIGN_OR_RETURN(const Typed value, Lower(*tree, {source, {}, {}, expansion}));
  const absl::StatusOr<NodeId> node = Convert(graph_, value, wanted);
  if (!node.ok()) return source.ErrorAt(source.node->text, MessageOf(node.status()));
  const Definition* const named = tree->kind == Syntax::Kind::kName ? FindDefinition(tree->token) : nullptr;
  return Compiled{*node, std::move(expansion.watches), named != nullptr ? named->source : source};
}

absl::StatusOr<Typed> Compiler::Lower(const Syntax& syntax, const Frame& frame) {
  if (syntax.kind == Syntax::Kind::kNumber || syntax.kind == Syntax::Kind::kVersion) {
    return Placed(LowerLiteral(graph_, syntax), syntax, frame.source);
  }
  // A long list is many steps, and a power many nodes.
  steps_ += 1 + syntax.children.size() / 4;
  if (std::max(steps_, graph_.size()) > kMaxSteps) {
    return frame.source.ErrorAt(syntax.token, "the rules expand past 2,000,000 operations");
  }
  if (depth_ == kMaxDepth) return frame.source.ErrorAt(syntax.token, "definitions nest more than 600 levels deep");
  ++depth_;
  absl::StatusOr<Typed> result =
      syntax.kind == Syntax::Kind::kName ? LowerName(syntax, frame) : LowerApplication(syntax, frame);
  --depth_;
  if (result.ok() && graph_.DepthOf(result->node) > kMaxGraphDepth) {
    return frame.source.ErrorAt(syntax.token, "the value rests on a chain of more than 2,000 operations");
  }
  return result;
}

absl::StatusOr<Typed> Compiler::LowerName(const Syntax& syntax, const Frame& frame) {
  const auto parameter = std::ranges::find(frame.parameters, syntax.token);
  if (parameter != frame.parameters.end()) {
    return frame.arguments[static_cast<size_t>(parameter - frame.parameters.begin())];
  }
  if (const auto built_in = built_ins_.find(syntax.token); built_in != built_ins_.end()) {
    const Typed value = built_in->second;
    if (!graph_.ConstantOf(value.node)) AddWatch(frame.expansion.watches, {syntax.token, value});
    return value;
  }
  Definition* const definition = FindDefinition(syntax.token);
  if (definition == nullptr) return UnknownNameError(syntax, frame.source, frame.parameters);
  return Expand(*definition, syntax, {}, frame);
}

absl::StatusOr<Typed> Compiler::LowerApplication(const Syntax& syntax, const Frame& frame) {
  absl::InlinedVector<Typed, 8> operands;
  for (const Syntax& child : syntax.children) {
    FP_ASSIGN_OR_RETURN(operands.emplace_back(), Lower(child, frame));
  }
  if (syntax.kind == Syntax::Kind::kOperator) {
    return Placed(ApplyOperator(graph_, syntax.token, operands), syntax, frame.source);
  }
  if (Contains(kBuiltInFunctions, syntax.token)) {
    return Placed(ApplyBuiltIn(graph_, syntax.token, operands), syntax, frame.source);
  }
  Definition* const definition = FindDefinition(syntax.token);
  if (definition == nullptr) return UnknownNameError(syntax, frame.source, {});
  return Expand(*definition, syntax, operands, frame);
}

absl::StatusOr<Typed> Compiler::Expand(Definition& definition, const Syntax& use, std::span<const Typed> arguments,
                                       const Frame& frame) {
  if (arguments.size() != definition.parameters.size()) {
    const std::string wanted = Counted(std::ssize(definition.parameters), "argument", "arguments");
    return frame.source.ErrorAt(use.token,
                                absl::StrFormat("'%s' takes %s, not %d", use.token, wanted, arguments.size()));
  }
  if (definition.expanding) return frame.source.ErrorAt(use.token, Quoted(use.token) + " is defined through itself");
  definition.used = true;

  ExpansionKey key{&definition, {}};
  for (const Typed& argument : arguments) {
    key.second.push_back(uint64_t{argument.node} << 8 | static_cast<uint8_t>(argument.type));
  }
  const Expansion* found = nullptr;
  for (const auto* const expansions : {&global_expansions_, &local_expansions_}) {
    if (found != nullptr || (hides_global_ && expansions == &global_expansions_)) continue;
    if (const auto entry = expansions->find(key); entry != expansions->end()) found = &entry->second;
  }
  if (found == nullptr) {
    Expansion fresh{.value = {}, .watches = {}, .local = definition.local || hides_global_};
    definition.expanding = true;
    const absl::StatusOr<Typed> value =
        Lower(*definition.body, {definition.source, definition.parameters, arguments, fresh});
    definition.expanding = false;
    FP_ASSIGN_OR_RETURN(fresh.value, value);
    auto& expansions = fresh.local ? local_expansions_ : global_expansions_;
    found = &expansions.emplace(std::move(key), std::move(fresh)).first->second;
  }

  // A named quantity explains itself; a named condition is explained by what it read.
  if (arguments.empty() && found->value.type != Type::kBoolean) {
    AddWatch(frame.expansion.watches, {definition.name, found->value});
  } else {
    for (const Watch& watch : found->watches) AddWatch(frame.expansion.watches, watch);
  }
  frame.expansion.local |= found->local;
  return found->value;
}

absl::Status Compiler::UnknownNameError(const Syntax& syntax, const SourceText& source,
                                        std::span<const std::string_view> parameters) const {
  const bool call = syntax.kind == Syntax::Kind::kCall;
  std::vector<std::string_view> known(parameters.begin(), parameters.end());
  for (const auto* const definitions : {&definitions_, &locals_}) {
    for (const Definition& definition : *definitions) {
      if (definition.parameters.empty() != call) known.push_back(definition.name);
    }
  }
  if (call) {
    known.insert(known.end(), kBuiltInFunctions.begin(), kBuiltInFunctions.end());
  } else {
    for (const auto& [name, value] : built_ins_) known.push_back(name);
  }
  return source.ErrorAt(syntax.token, UnknownName(call ? "function" : "name", syntax.token, known));
}

absl::Status Compiler::CheckNames(const Syntax& syntax, const Definition& definition) const {
  const std::string_view name = syntax.token;
  if ((syntax.kind == Syntax::Kind::kName || syntax.kind == Syntax::Kind::kCall) && !built_ins_.contains(name) &&
      !globals_.contains(name) && !Contains(definition.parameters, name) && !local_names_.contains(name) &&
      !Contains(kBuiltInFunctions, name)) {
    return UnknownNameError(syntax, definition.source, definition.parameters);
  }
  for (const Syntax& child : syntax.children) FP_RETURN_IF_ERROR(CheckNames(child, definition));
  return absl::OkStatus();
}

absl::Status Compiler::CheckUnusedDefinitions() const {
  for (const Definition& definition : definitions_) {
    if (!definition.used) FP_RETURN_IF_ERROR(CheckNames(*definition.body, definition));
  }
  return absl::OkStatus();
}

}  // namespace firstpick::rules
