// The text of an expression as a tree. docs/rules.md gives the grammar.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/document.h"

namespace firstpick::rules {

// A scalar of a YAML file that holds an expression.
struct SourceText {
  const Document* document = nullptr;
  const YamlNode* node = nullptr;

  // An error at `token`, which is a part of the node's text.
  absl::Status ErrorAt(std::string_view token, std::string_view cause) const;
};

struct Syntax {
  enum class Kind : uint8_t {
    kNumber,
    kVersion,
    kName,
    kCall,      // the children are the arguments
    kOperator,  // one child for `not` and unary `-`; three for `if`; for `in`, the value and then the list
  };

  Kind kind = Kind::kName;
  std::string_view token;  // points into the source
  std::vector<Syntax> children;
};

absl::StatusOr<Syntax> ParseExpression(const SourceText& source);

bool IsIdentifier(std::string_view text);

}  // namespace firstpick::rules
