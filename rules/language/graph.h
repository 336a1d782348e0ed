// Compiled expressions: a graph in which equal subexpressions are one node and constants are folded.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "absl/hash/hash.h"
#include "rules/language/operations.h"

namespace firstpick::rules {

using NodeId = uint32_t;

// Every graph starts with the constants 0 and 1. kZero also fills the operands that an operation does not have.
inline constexpr NodeId kZero = 0;
inline constexpr NodeId kOne = 1;

struct Node {
  Op op = Op::kConstant;
  std::array<NodeId, 3> operands{};  // all older than the node itself
  Value value = 0;                   // a constant's, or a variable's index

  bool is_leaf() const { return op == Op::kConstant || op == Op::kVariable; }
  bool operator==(const Node&) const = default;
  template <typename State>
  friend State AbslHashValue(State state, const Node& node) {
    return State::combine(std::move(state), uint64_t{node.operands[0]} << 32 | node.operands[1],
                          (uint64_t{node.operands[2]} << 8 | static_cast<uint8_t>(node.op)) ^
                              static_cast<uint64_t>(node.value) * 0x9E3779B97F4A7C15);
  }
};

class Graph {
 public:
  Graph();

  NodeId Constant(Value value);
  NodeId Variable(size_t index);
  NodeId Make(Op op, NodeId a, NodeId b = kZero, NodeId c = kZero);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  std::optional<Value> ConstantOf(NodeId id) const {
    return nodes_[id].op == Op::kConstant ? std::optional(nodes_[id].value) : std::nullopt;
  }
  // The longest chain of operations under a node, which bounds recursion over it.
  uint32_t DepthOf(NodeId id) const { return depths_[id]; }
  size_t size() const { return nodes_.size(); }

 private:
  std::optional<NodeId> Simplify(Op op, NodeId a, NodeId b, NodeId c) const;
  NodeId Intern(const Node& node);

  std::vector<Node> nodes_;
  std::vector<uint32_t> depths_;
  // A graph is also built while ranking, and Abseil's table cannot be destroyed once it has failed to grow.
  std::unordered_map<Node, NodeId, absl::Hash<Node>> ids_;
};

// Copies expressions into a new graph with some variables known, so that what depends only on those folds away.
class Specialiser {
 public:
  // `known` has an entry for each variable. Both arguments must outlive this object.
  Specialiser(const Graph& source, std::span<const std::optional<Value>> known);

  NodeId Copy(NodeId id);
  Graph& graph() { return target_; }

 private:
  NodeId Rebuild(const Node& node);

  const Graph& source_;
  std::span<const std::optional<Value>> known_;
  Graph target_;
  std::vector<std::optional<NodeId>> copies_;
};

}  // namespace firstpick::rules
