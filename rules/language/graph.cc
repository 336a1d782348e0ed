#include "rules/language/graph.h"

namespace firstpick::rules {

Graph::Graph() {
  Constant(0);
  Constant(1);
}

NodeId Graph::Constant(Value value) { return Intern({.op = Op::kConstant, .value = value}); }

NodeId Graph::Variable(size_t index) { return Intern({.op = Op::kVariable, .value = static_cast<Value>(index)}); }

NodeId Graph::Make(Op op, NodeId a, NodeId b, NodeId c) {
  const std::optional<Value> first = ConstantOf(a);
  const std::optional<Value> second = ConstantOf(b);
  const std::optional<Value> third = ConstantOf(c);
  if (first && second && third) return Constant(Apply(op, *first, *second, *third));
  if (const std::optional<NodeId> simpler = Simplify(op, a, b, c)) return *simpler;
  return Intern({.op = op, .operands = {a, b, c}});
}

// Only identities that also hold for an undefined operand, so x * 0 stays.
std::optional<NodeId> Graph::Simplify(Op op, NodeId a, NodeId b, NodeId c) const {
  const auto without = [&](NodeId neutral) -> std::optional<NodeId> {
    if (a == neutral) return b;
    return b == neutral ? std::optional(a) : std::nullopt;
  };
  switch (op) {
    case Op::kAdd:
      return without(kZero);
    case Op::kMultiply:
      return without(kOne);
    case Op::kSubtract:
      return b == kZero ? std::optional(a) : std::nullopt;
    case Op::kDivide:
    case Op::kCeilDivide:
      return b == kOne ? std::optional(a) : std::nullopt;
    case Op::kAnd:
      return a == kZero || b == kZero ? kZero : without(kOne);
    case Op::kOr:
      return a == kOne || b == kOne ? kOne : without(kZero);
    case Op::kSelect:
      if (a == kOne) return b;
      if (a == kZero) return c;
      return ConstantOf(a) == kUndefined ? std::optional(a) : std::nullopt;
    default:
      return std::nullopt;
  }
}

NodeId Graph::Intern(const Node& node) {
  const auto [entry, added] = ids_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (added) {
    const auto& [a, b, c] = node.operands;
    depths_.push_back(node.is_leaf() ? 0 : 1 + std::max({depths_[a], depths_[b], depths_[c]}));
    nodes_.push_back(node);
  }
  return entry->second;
}

Specialiser::Specialiser(const Graph& source, std::span<const std::optional<Value>> known)
    : source_(source), known_(known), copies_(source.size()) {}

NodeId Specialiser::Copy(NodeId id) {
  std::optional<NodeId>& copy = copies_[id];
  if (!copy) copy = Rebuild(source_[id]);
  return *copy;
}

NodeId Specialiser::Rebuild(const Node& node) {
  if (node.op == Op::kConstant) return target_.Constant(node.value);
  if (node.op == Op::kVariable) {
    const auto index = static_cast<size_t>(node.value);
    const std::optional<Value>& value = known_[index];
    return value ? target_.Constant(*value) : target_.Variable(index);
  }
  const NodeId a = Copy(node.operands[0]);
  // Leaves the branch that is not taken uncopied.
  if (node.op == Op::kSelect && (a == kZero || a == kOne)) return Copy(node.operands[a == kOne ? 1 : 2]);
  const NodeId b = Copy(node.operands[1]);
  return target_.Make(node.op, a, b, Copy(node.operands[2]));
}

}  // namespace firstpick::rules
