#include "rules/language/declaration.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/key.h"

namespace firstpick::rules {
namespace {

constexpr size_t kMostValues = 256;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz_";

std::string Braced(std::string_view name) { return absl::StrFormat("{%s}", name); }

}  // namespace

absl::Status Declaration::AddName(const YamlNode& node, std::string_view text, size_t slot, Compiler& compiler) {
  FP_RETURN_IF_ERROR(compiler.CheckNameIsFree(text, *document_, node.position));
  compiler.AddVariable(text, kFirstDeclaredVariable + slot);
  names.emplace_back(text);
  return absl::OkStatus();
}

absl::Status Declaration::ReadAttribute(const YamlNode& list, Compiler& compiler) {
  if (values_.size() == Declared::kMostAttributes) {
    return document_->ErrorAt(list.key_position, "more than the limit of 4 attributes");
  }
  FP_RETURN_IF_ERROR(AddName(list, list.key, Declared::kMostSizes + values_.size(), compiler));
  FP_ASSIGN_OR_RETURN(std::vector<std::string> values, document_->TextList(&list));
  if (values.empty() || values.size() > kMostValues) {
    return document_->ErrorAt(list.position, "an attribute has from 1 to 256 values");
  }
  for (Value place = 0; const std::string& value : values) {
    if (value.empty() || value.find_first_not_of(kLetters) != std::string::npos ||
        std::ranges::count(values, value) > 1) {
      return document_->ErrorAt(list.position, "an attribute's values are different words of a to z and _");
    }
    compiler.AddConstant(constants_.emplace_back(list.key + "." + value), place++);
  }
  values_.push_back(std::move(values));
  return absl::OkStatus();
}

absl::Status Declaration::ReadNames(const Document& document, const YamlNode& node, Compiler& compiler) {
  constexpr auto kFields = std::to_array<std::string_view>({"name", "sizes", "attributes", "key", "flops", "bytes"});
  document_ = &document;
  node_ = &node;
  FP_RETURN_IF_ERROR(document.CheckFields(node, kFields));
  FP_ASSIGN_OR_RETURN(const YamlNode* const name_node, document.Require(node, "name"));
  name = name_node->text;
  if (!IsIdentifier(name) || name.find(':') != std::string::npos || !StartsAsDeclaredKey(name + ":1")) {
    return document.ErrorAt(name_node->position, "an operation's name is a word of a to z, digits and _");
  }
  compiler.KeepToDeclaredOperation();
  FP_ASSIGN_OR_RETURN(const YamlNode* const list, document.Require(node, "sizes"));
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> sizes, document.List(list));
  if (sizes.empty() || sizes.size() > Declared::kMostSizes) {
    return document.ErrorAt(list->position, "an operation has from 1 to 8 sizes");
  }
  for (const YamlNode& size : sizes) FP_RETURN_IF_ERROR(AddName(size, size.text, names.size(), compiler));
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> attributes, document.Map(node.Find("attributes")));
  for (const YamlNode& attribute : attributes) FP_RETURN_IF_ERROR(ReadAttribute(attribute, compiler));
  return ReadKey();
}

absl::Status Declaration::ReadKey() {
  const YamlNode* const given = node_->Find("key");
  if (given == nullptr) {
    for (size_t i = 0; i < size_count(); ++i) key_ += (i == 0 ? "" : "x") + Braced(names[i]);
    key_ += "-{type}";
    for (size_t i = size_count(); i < names.size(); ++i) key_ += "-" + Braced(names[i]);
  } else {
    FP_ASSIGN_OR_RETURN(key_, document_->Text(*given));
  }
  const Position position = (given != nullptr ? given : node_)->position;
  for (size_t i = 0, last = 0; i < names.size(); ++i) {
    const size_t place = key_.find(Braced(names[i]));
    if (place == std::string::npos || place != key_.rfind(Braced(names[i])) || (i < size_count() && place < last)) {
      return document_->ErrorAt(position,
                                "the key must have " + Braced(names[i]) + " once, and the sizes in their order");
    }
    last = place;
  }
  // A key must be readable without this file, and in only one way.
  const absl::StatusOr<Problem> example = ParseKey(ExampleKey());
  if (!example.ok())
    return WithContext(MessageOf(document_->ErrorAt(position, Quoted(ExampleKey()))), example.status());
  const auto& sizes = std::get<Declared>(*example).sizes;
  if (static_cast<size_t>(std::ranges::count(sizes, 1)) == size_count() &&
      static_cast<size_t>(std::ranges::count(sizes, 0)) == sizes.size() - size_count()) {
    return absl::OkStatus();
  }
  return document_->ErrorAt(position, "the key has no digits of its own, and a letter or '-' between two sizes");
}

std::string Declaration::ExampleKey() const {
  std::vector<std::pair<std::string, std::string>> parts = {{"{type}", "FP16"}};
  for (size_t i = 0; i < names.size(); ++i) {
    parts.emplace_back(Braced(names[i]), i < size_count() ? "1" : values_[i - size_count()].front());
  }
  return name + ":" + absl::StrReplaceAll(key_, parts);
}

absl::Status Declaration::CompileCosts(Compiler& compiler) {
  for (const auto& [field, formula] : {std::pair("flops", &flops), {"bytes", &bytes}}) {
    FP_ASSIGN_OR_RETURN(const YamlNode* const text, document_->Require(*node_, field));
    FP_ASSIGN_OR_RETURN(const Compiled compiled, compiler.Compile({document_, text}, Type::kReal));
    *formula = compiled.node;
  }
  compiler.ShowCosts();
  return absl::OkStatus();
}

absl::StatusOr<Declared> Declaration::Match(Declared problem) const {
  if (problem.operation() != name) {
    return BadInput("the rules declare '%s', not '%s'; name a file that does with --rules", name, problem.operation());
  }
  std::string_view rest = problem.key().substr(name.size() + 1);
  std::string_view pattern = key_;
  bool matches = true;
  while (matches && !pattern.empty()) {
    matches = ConsumePrefix(rest, TakeUntil(pattern, '{'));
    const std::string_view part = TakeUntil(pattern, '}');
    const auto index = static_cast<size_t>(std::ranges::find(names, part) - names.begin());
    if (part.empty() || !matches) continue;
    if (index == names.size() || index < size_count()) {
      matches = ConsumePrefix(
          rest, part == "type" ? std::string(KeyNameOf(problem.type)) : std::to_string(problem.sizes[index]));
      continue;
    }
    // One value may begin with another.
    const std::vector<std::string>& values = values_[index - size_count()];
    const auto longest = std::ranges::max_element(
        values, {}, [&](const std::string& value) { return rest.starts_with(value) ? value.size() : 0; });
    problem.attributes[index - size_count()] = static_cast<uint8_t>(longest - values.begin());
    if (!ConsumePrefix(rest, *longest)) return BadInput("%s is one of %s", part, Join(values, ", "));
  }
  if (matches && rest.empty()) return problem;
  return BadInput("a key of %s is spelled %s:%s, as in %s", name, name, key_, ExampleKey());
}

}  // namespace firstpick::rules
