#include "rules/language/typed_operations.h"

#include <algorithm>

#include "engine/base/status.h"

namespace firstpick::rules {
namespace {

struct Arithmetic {
  std::string_view name;
  Op on_integers;
  std::optional<Op> on_reals;
};

constexpr auto kArithmetic = std::to_array<Arithmetic>({
    {"+", Op::kAdd, Op::kRealAdd},
    {"-", Op::kSubtract, Op::kRealSubtract},
    {"*", Op::kMultiply, Op::kRealMultiply},
    {"/", Op::kDivide, Op::kRealDivide},
    {"%", Op::kRemainder, std::nullopt},
    {"ceil_div", Op::kCeilDivide, std::nullopt},
    {"round_up", Op::kCeilDivide, std::nullopt},
    {"min", Op::kMin, Op::kRealMin},
    {"max", Op::kMax, Op::kRealMax},
});

bool IsNumber(Type type) { return type == Type::kInteger || type == Type::kReal; }

// Makes an integer real if the other is; false if the types still differ.
bool Unify(Graph& graph, Typed& a, Typed& b) {
  if (a.type != b.type && IsNumber(a.type) && IsNumber(b.type)) {
    Typed& integer = a.type == Type::kInteger ? a : b;
    integer = {graph.Make(Op::kToReal, integer.node), Type::kReal};
  }
  return a.type == b.type;
}

absl::StatusOr<Typed> Calculate(Graph& graph, std::string_view name, Typed a, Typed b) {
  const Arithmetic& arithmetic = *std::ranges::find(kArithmetic, name, &Arithmetic::name);
  for (const Type type : {a.type, b.type}) {
    if (type != Type::kInteger && (type != Type::kReal || !arithmetic.on_reals)) {
      return BadInput("'%s' takes %s, not %s", name, arithmetic.on_reals ? "numbers" : "integers", Describe(type));
    }
  }
  Unify(graph, a, b);
  const Op op = a.type == Type::kReal && arithmetic.on_reals ? *arithmetic.on_reals : arithmetic.on_integers;
  const NodeId result = graph.Make(op, a.node, b.node);
  return Typed{name == "round_up" ? graph.Make(Op::kMultiply, result, b.node) : result, a.type};
}

absl::StatusOr<Typed> Compare(Graph& graph, std::string_view symbol, Typed a, Typed b) {
  if (!Unify(graph, a, b)) {
    const bool version = a.type == Type::kVersion || b.type == Type::kVersion;
    return BadInput("cannot compare %s with %s%s", Describe(a.type), Describe(b.type),
                    version ? "; a version is written v3.5" : "");
  }
  if (symbol == "==" || symbol == "!=") {
    return Typed{graph.Make(symbol == "==" ? Op::kEqual : Op::kNotEqual, a.node, b.node), Type::kBoolean};
  }
  if (!IsNumber(a.type) && a.type != Type::kVersion) return BadInput("%s has no order", Describe(a.type));
  if (symbol[0] == '>') std::swap(a, b);
  const bool strict = symbol.size() == 1;
  const Op on_reals = strict ? Op::kRealLess : Op::kRealLessOrEqual;
  const Op on_integers = strict ? Op::kLess : Op::kLessOrEqual;
  return Typed{graph.Make(a.type == Type::kReal ? on_reals : on_integers, a.node, b.node), Type::kBoolean};
}

absl::StatusOr<Typed> Member(Graph& graph, Typed value, std::span<const Typed> list) {
  NodeId any = kZero;
  for (const Typed& item : list) {
    FP_ASSIGN_OR_RETURN(const Typed equal, Compare(graph, "==", value, item));
    any = graph.Make(Op::kOr, any, equal.node);
  }
  return Typed{any, Type::kBoolean};
}

absl::StatusOr<Typed> Choose(Graph& graph, Typed condition, Typed a, Typed b) {
  if (condition.type != Type::kBoolean) return BadInput("'if' takes a boolean, not %s", Describe(condition.type));
  if (!Unify(graph, a, b)) return BadInput("one branch is %s and the other %s", Describe(a.type), Describe(b.type));
  return Typed{graph.Make(Op::kSelect, condition.node, a.node, b.node), a.type};
}

absl::StatusOr<Typed> Power(Graph& graph, Typed base, Typed exponent) {
  const Value count = exponent.type == Type::kInteger ? graph.ConstantOf(exponent.node).value_or(-1) : -1;
  if (count < 1 || count > 63) return BadInput("the exponent must be a constant integer from 1 to 63");
  if (!IsNumber(base.type)) return BadInput("'^' takes numbers, not %s", Describe(base.type));
  Typed product = base;
  for (Value i = 1; i < count; ++i) {
    product.node = graph.Make(base.type == Type::kReal ? Op::kRealMultiply : Op::kMultiply, product.node, base.node);
  }
  return product;
}

absl::StatusOr<Typed> Logic(Graph& graph, std::string_view word, std::span<const Typed> operands) {
  for (const Typed& operand : operands) {
    if (operand.type != Type::kBoolean) return BadInput("'%s' takes booleans, not %s", word, Describe(operand.type));
  }
  if (word == "not") return Typed{graph.Make(Op::kEqual, operands[0].node, kZero), Type::kBoolean};
  return Typed{graph.Make(word == "and" ? Op::kAnd : Op::kOr, operands[0].node, operands[1].node), Type::kBoolean};
}

absl::StatusOr<Typed> HasFeature(Graph& graph, Typed feature) {
  const std::optional<Value> bit = graph.ConstantOf(feature.node);
  if (feature.type != Type::kFeature || !bit || *bit < 0) return BadInput("'has' takes a feature, such as mfma");
  const NodeId shifted =
      graph.Make(Op::kDivide, graph.Variable(kFeatureBitsVariable), graph.Constant(Value{1} << *bit));
  return Typed{graph.Make(Op::kRemainder, shifted, graph.Constant(2)), Type::kBoolean};
}

}  // namespace

absl::StatusOr<Typed> ApplyOperator(Graph& graph, std::string_view symbol, std::span<const Typed> operands) {
  if (symbol == "and" || symbol == "or" || symbol == "not") return Logic(graph, symbol, operands);
  if (symbol == "if") return Choose(graph, operands[0], operands[1], operands[2]);
  if (symbol == "in") return Member(graph, operands[0], operands.subspan(1));
  if (symbol == "^") return Power(graph, operands[0], operands[1]);
  if (operands.size() == 1) return Calculate(graph, symbol, {kZero, Type::kInteger}, operands[0]);
  if (symbol.find_first_of("=<>") != std::string_view::npos) return Compare(graph, symbol, operands[0], operands[1]);
  return Calculate(graph, symbol, operands[0], operands[1]);
}

absl::StatusOr<Typed> ApplyBuiltIn(Graph& graph, std::string_view function, std::span<const Typed> arguments) {
  if (function == "real" || function == "has") {
    if (arguments.size() != 1) return BadInput("'%s' takes 1 argument, not %d", function, arguments.size());
    if (function == "has") return HasFeature(graph, arguments[0]);
    FP_ASSIGN_OR_RETURN(const NodeId real, Convert(graph, arguments[0], Type::kReal));
    return Typed{real, Type::kReal};
  }
  const bool variadic = function == "min" || function == "max";
  if (arguments.size() < 2 || (!variadic && arguments.size() > 2)) {
    return BadInput("'%s' takes 2%s arguments, not %d", function, variadic ? " or more" : "", arguments.size());
  }
  Typed result = arguments[0];
  for (const Typed& argument : arguments.subspan(1)) {
    FP_ASSIGN_OR_RETURN(result, Calculate(graph, function, result, argument));
  }
  return result;
}

absl::StatusOr<NodeId> Convert(Graph& graph, Typed value, Type wanted) {
  if (value.type == wanted) return value.node;
  if (value.type == Type::kInteger && wanted == Type::kReal) return graph.Make(Op::kToReal, value.node);
  return BadInput("expected %s, but this is %s", Describe(wanted), Describe(value.type));
}

}  // namespace firstpick::rules
