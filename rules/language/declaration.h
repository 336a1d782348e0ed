// The field `operation` of a rule file, which declares an operation as data. docs/rules.md describes it.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "rules/language/compiler.h"

namespace firstpick::rules {

class Declaration {
 public:
  // Reads the names, and shows them to every later expression of the compiler, which this must outlive.
  absl::Status ReadNames(const Document& document, const YamlNode& node, Compiler& compiler);
  // Once the compiler has the definitions.
  absl::Status CompileCosts(Compiler& compiler);

  // The problem with its attributes. Fails unless its key is spelled as declared.
  absl::StatusOr<Declared> Match(Declared problem) const;

  std::string name;
  std::vector<std::string> names;  // of the sizes, and then of the attributes
  NodeId flops = kZero;
  NodeId bytes = kZero;

 private:
  size_t size_count() const { return names.size() - values_.size(); }
  absl::Status AddName(const YamlNode& node, std::string_view text, size_t slot, Compiler& compiler);
  absl::Status ReadAttribute(const YamlNode& list, Compiler& compiler);
  absl::Status ReadKey();
  // With sizes of 1, FP16 and each attribute's first value.
  std::string ExampleKey() const;

  const Document* document_ = nullptr;
  const YamlNode* node_ = nullptr;
  std::string key_;                               // what follows the colon, as in "{rows}x{columns}-{type}"
  std::vector<std::vector<std::string>> values_;  // of each attribute
  std::deque<std::string> constants_;             // "mask.causal"
};

}  // namespace firstpick::rules
