#include "rules/language/config_rules.h"

#include <algorithm>
#include <map>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "rules/language/catalogue.h"

namespace firstpick::rules {
namespace {

constexpr size_t kSplit = 0;
constexpr size_t kSplitLog2 = 1;
constexpr Value kMostSplitLog2 = 30;

// The problem's variables, and after them the configuration's fields.
std::vector<std::optional<Value>> KnownValues(const ParsedConfig& config, const Problem& problem,
                                              const Setting& setting, Stage last_known) {
  std::array<Value, kVariableCount> values{};
  LoadVariables(problem, setting, values);
  std::vector<std::optional<Value>> known(kVariableCount);
  for (size_t i = 0; i < kVariableCount; ++i) {
    if (Variables()[i].stage <= last_known) known[i] = values[i];
  }
  known.insert(known.end(), config.fields.begin(), config.fields.end());
  return known;
}

// Apart, the sides of an `and` are shared by more configurations.
void AddConditions(const Graph& graph, NodeId id, std::vector<NodeId>& conditions) {
  if (graph[id].op == Op::kAnd) {
    for (const size_t side : {0U, 1U}) AddConditions(graph, graph[id].operands[side], conditions);
  } else if (id != kOne) {
    conditions.push_back(id);
  }
}

}  // namespace

ConfigFilter::Set ConfigFilter::Suiting(const Problem& problem, const Setting& setting) const {
  const Program::Results conditions(program, problem, setting);
  Set suiting = all;
  for (size_t condition = 0; condition < users.size(); ++condition) {
    if (conditions[condition] == 1) continue;
    for (size_t word = 0; word < suiting.size(); ++word) suiting[word] &= ~users[condition][word];
  }
  return suiting;
}

class ConfigRules::Reader {
 public:
  explicit Reader(ConfigRules& rules) : rules_(rules), compiler_(rules.graph_, rules.architectures_) {
    for (const size_t field : {kSplit, kSplitLog2}) Declare(field);
  }

  absl::Status Read() {
    for (const Document& document : rules_.documents_) FP_RETURN_IF_ERROR(ReadNames(document));
    for (const Document& document : rules_.documents_) {
      FP_ASSIGN_OR_RETURN(const auto entries, document.List(document.root.Find("configurations")));
      for (const YamlNode& entry : entries) {
        FP_RETURN_IF_ERROR(ReadSpellings(document, entry, rules_.forms_.emplace_back()));
        entries_.push_back({&document, &entry});
      }
    }
    // A shared definition may read a field that only a later spelling has.
    for (size_t i = 0; i < entries_.size(); ++i) {
      FP_RETURN_IF_ERROR(ReadClauses(*entries_[i].document, *entries_[i].node, rules_.forms_[i]));
    }
    return absl::OkStatus();
  }

 private:
  void Declare(size_t field) {
    compiler_.AddBuiltIn(rules_.field_names_[field], {rules_.graph_.Variable(kVariableCount + field), Type::kInteger});
  }

  size_t FieldCalled(std::string_view name) {
    std::vector<std::string_view>& names = rules_.field_names_;
    const auto field = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    if (field == names.size()) names.emplace_back(rules_.names_.emplace_back(name));
    Declare(field);
    return field;
  }

  absl::Status ReadNames(const Document& document) {
    constexpr auto kFields = std::to_array<std::string_view>({"format", "words", "parts", "define", "configurations"});
    FP_RETURN_IF_ERROR(document.CheckFields(document.root, kFields));
    FP_RETURN_IF_ERROR(document.CheckFormat(kFormat));
    FP_ASSIGN_OR_RETURN(const auto lists, document.Map(document.root.Find("words")));
    for (const YamlNode& list : lists) {
      FP_ASSIGN_OR_RETURN(words_[list.key], document.TextList(&list));
      for (Value index = 0; const std::string& word : words_[list.key]) {
        compiler_.AddConstant(rules_.names_.emplace_back(list.key + "." + word), index++);
      }
    }
    FP_ASSIGN_OR_RETURN(const auto parts, document.Map(document.root.Find("parts")));
    for (const YamlNode& part : parts) parts_[part.key] = WithParts(part.text);
    FP_ASSIGN_OR_RETURN(const auto definitions, document.Map(document.root.Find("define")));
    for (const YamlNode& definition : definitions) FP_RETURN_IF_ERROR(compiler_.Define(document, definition));
    return absl::OkStatus();
  }

  std::string WithParts(std::string_view pattern) const {
    std::string expanded(TakeUntil(pattern, '{'));
    while (!pattern.empty()) {
      const std::string name(TakeUntil(pattern, '}'));
      const auto part = parts_.find(name);
      expanded.append(part != parts_.end() ? part->second : "{" + name + "}").append(TakeUntil(pattern, '{'));
    }
    return expanded;
  }

  absl::Status ReadSpellings(const Document& document, const YamlNode& entry, Form& form) {
    constexpr auto kFields =
        std::to_array<std::string_view>({"solvers", "spelling", "endings", "portable", "require", "predict_if"});
    FP_RETURN_IF_ERROR(document.CheckFields(entry, kFields));
    FP_ASSIGN_OR_RETURN(form.solvers, document.TextList(entry.Find("solvers")));
    if (const YamlNode* const portable = entry.Find("portable")) {
      FP_ASSIGN_OR_RETURN(form.portable, document.Boolean(*portable));
    }
    FP_ASSIGN_OR_RETURN(const YamlNode* const start, document.Require(entry, "spelling"));
    FP_ASSIGN_OR_RETURN(std::vector<std::string> endings, document.TextList(entry.Find("endings")));
    if (endings.empty()) endings.emplace_back();
    for (const std::string& ending : endings) {
      const std::string pattern = WithParts(start->text + ending);
      Spelling& spelling = form.spellings.emplace_back();
      for (std::string_view rest = pattern; !rest.empty();) {
        Piece& piece = spelling.emplace_back(Piece{std::string(TakeUntil(rest, '{'))});
        piece.has_value = !rest.empty();
        const std::string name(TakeUntil(rest, '}'));
        if (!name.empty()) piece.field = FieldCalled(name);
        if (words_.contains(name)) piece.words = words_[name];
      }
    }
    return absl::OkStatus();
  }

  absl::Status ReadClauses(const Document& document, const YamlNode& entry, Form& form) {
    FP_ASSIGN_OR_RETURN(const auto required, document.List(entry.Find("require")));
    for (const YamlNode& clause : required) {
      const bool named = clause.children.size() == 1;
      const YamlNode& node = named ? clause.children.front() : clause;
      FP_ASSIGN_OR_RETURN(const Compiled compiled, compiler_.Compile({&document, &node}, Type::kBoolean));
      form.required.emplace_back(named ? node.key : node.text, compiled.node);
    }
    FP_ASSIGN_OR_RETURN(const auto conditions, document.List(entry.Find("predict_if")));
    for (const YamlNode& condition : conditions) {
      FP_ASSIGN_OR_RETURN(const Compiled compiled, compiler_.Compile({&document, &condition}, Type::kBoolean));
      form.predict_if.push_back(compiled.node);
    }
    return absl::OkStatus();
  }

  ConfigRules& rules_;
  Compiler compiler_;
  std::map<std::string, std::vector<std::string>> words_;
  std::map<std::string, std::string> parts_;
  std::vector<SourceText> entries_;  // by form
};

absl::StatusOr<std::shared_ptr<const ConfigRules>> ConfigRules::Compile(std::vector<Document> documents,
                                                                        std::span<const std::string> architectures) {
  auto rules = std::make_shared<ConfigRules>();
  rules->documents_ = std::move(documents);
  rules->architectures_.assign(architectures.begin(), architectures.end());
  FP_RETURN_IF_ERROR(Reader(*rules).Read());
  return rules;
}

Value ConfigRules::Field(const ParsedConfig& config, std::string_view name) const {
  const auto field = std::ranges::find(field_names_, name);
  return field != field_names_.end() ? config.fields[static_cast<size_t>(field - field_names_.begin())] : 0;
}

Setting ConfigRules::SettingOf(const Device& device, Version version, const MiopenBuild& build) const {
  const Value architecture = std::ranges::find(architectures_, device.architecture) - architectures_.begin();
  return {.device = device, .version = version, .architecture = architecture, .build = build};
}

bool ConfigRules::Describes(std::string_view solver) const {
  return std::ranges::any_of(forms_, [&](const Form& form) { return std::ranges::count(form.solvers, solver) > 0; });
}

bool ConfigRules::Match(const Spelling& spelling, std::string_view text, ParsedConfig& config) {
  std::ranges::fill(config.fields, 0);
  config.unnamed.clear();
  for (const Piece& piece : spelling) {
    if (!ConsumePrefix(text, piece.text)) return false;
    if (!piece.has_value) continue;
    std::optional<Value> value;
    if (piece.words.empty()) {
      // A split of -1 leaves the choice to the kernel.
      const std::string_view digits = text.substr(0, text.find_first_not_of("-0123456789"));
      value = ParseNumber<int32_t>(digits);
      text.remove_prefix(digits.size());
    }
    for (size_t i = 0; i < piece.words.size() && !value; ++i) {
      if (ConsumePrefix(text, piece.words[i])) value = static_cast<Value>(i);
    }
    if (!value) return false;
    (piece.field ? config.fields[*piece.field] : config.unnamed.emplace_back()) = *value;
  }
  const Value split_log2 = config.fields[kSplitLog2];
  if (split_log2 < 0 || split_log2 > kMostSplitLog2) return false;
  if (split_log2 > 0) config.fields[kSplit] = Value{1} << split_log2;
  return text.empty();
}

std::optional<ParsedConfig> ConfigRules::Parse(std::string_view solver, std::string_view text) const {
  ParsedConfig config{.fields = std::vector<Value>(field_names_.size()), .unnamed = {}};
  for (const Form& form : forms_) {
    config.portable = form.portable;
    if (std::ranges::count(form.solvers, solver) > 0 &&
        std::ranges::any_of(form.spellings, [&](const Spelling& spelling) { return Match(spelling, text, config); })) {
      return config;
    }
    ++config.form;
  }
  return std::nullopt;
}

std::string_view ConfigRules::FailedClause(const ParsedConfig& config, const Problem& problem,
                                           const Setting& setting) const {
  const std::vector<std::optional<Value>> known = KnownValues(config, problem, setting, Stage::kDepth);
  Specialiser folder(graph_, known);
  for (const auto& [name, condition] : forms_[config.form].required) {
    if (folder.Copy(condition) != kOne) return name;
  }
  return {};
}

ConfigFilter ConfigRules::MakeFilter(std::span<const ParsedConfig> configs, const Setting& setting) const {
  Graph shared;
  const ConfigFilter::Set none((configs.size() + 63) / 64);
  ConfigFilter::Set all = none;
  std::map<NodeId, ConfigFilter::Set> users_of;
  for (size_t i = 0; i < configs.size(); ++i) {
    const std::vector<std::optional<Value>> known = KnownValues(configs[i], Convolution(), setting, Stage::kSetting);
    Specialiser specialiser(graph_, known);
    // All write into one graph, so that equal conditions are one node.
    std::swap(shared, specialiser.graph());
    std::vector<NodeId> conditions;
    const Form& form = forms_[configs[i].form];
    for (const auto& [name, clause] : form.required)
      AddConditions(specialiser.graph(), specialiser.Copy(clause), conditions);
    for (const NodeId clause : form.predict_if)
      AddConditions(specialiser.graph(), specialiser.Copy(clause), conditions);
    std::swap(shared, specialiser.graph());
    if (std::ranges::count(conditions, kZero) > 0) continue;
    const uint64_t bit = uint64_t{1} << i % 64;
    all[i / 64] |= bit;
    for (const NodeId condition : conditions) users_of.try_emplace(condition, none).first->second[i / 64] |= bit;
  }
  std::vector<NodeId> nodes;
  std::vector<ConfigFilter::Set> users;
  for (auto& [condition, its_users] : users_of) {
    nodes.push_back(condition);
    users.push_back(std::move(its_users));
  }
  return {Program(shared, nodes), std::move(users), std::move(all)};
}

}  // namespace firstpick::rules
