// The operators and built-in functions of the rule language: their types, and the nodes that they become.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "rules/language/graph.h"
#include "rules/language/variables.h"

namespace firstpick::rules {

struct Typed {
  NodeId node = kZero;
  Type type = Type::kInteger;
};

inline constexpr auto kBuiltInFunctions =
    std::to_array<std::string_view>({"min", "max", "ceil_div", "round_up", "real", "has"});

// Errors state the cause only; the caller knows the place.
absl::StatusOr<Typed> ApplyOperator(Graph& graph, std::string_view symbol, std::span<const Typed> operands);
absl::StatusOr<Typed> ApplyBuiltIn(Graph& graph, std::string_view function, std::span<const Typed> arguments);
absl::StatusOr<NodeId> Convert(Graph& graph, Typed value, Type wanted);

}  // namespace firstpick::rules
