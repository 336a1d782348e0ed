#include "rules/language/program.h"

#include <algorithm>
#include <map>

namespace firstpick::rules {
namespace {

std::vector<bool> NodesUnder(const Graph& graph, std::span<const NodeId> expressions) {
  std::vector<bool> used(graph.size());
  for (const NodeId expression : expressions) used[expression] = true;
  for (size_t id = graph.size(); id-- > 0;) {
    if (!used[id]) continue;
    for (const NodeId operand : graph[static_cast<NodeId>(id)].operands) used[operand] = true;
  }
  return used;
}

}  // namespace

Program::Program(const Graph& graph, std::span<const NodeId> expressions) {
  constexpr uint32_t kNowhere = UINT32_MAX;
  std::vector<uint32_t> where(graph.size(), kNowhere);
  uint32_t registers = kVariableCount;
  std::map<Op, std::vector<NodeId>> waiting;
  const std::vector<bool> used = NodesUnder(graph, expressions);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (!used[id]) continue;
    const Node& node = graph[id];
    if (node.op == Op::kVariable) {
      where[id] = static_cast<uint32_t>(node.value);
    } else if (node.op == Op::kConstant) {
      where[id] = registers++;
      constants_.push_back(node.value);
    } else {
      waiting[node.op].push_back(id);
    }
  }
  const auto add_if_ready = [&](NodeId id) {
    const auto [a, b, c] = graph[id].operands;
    if (std::max({where[a], where[b], where[c]}) == kNowhere) return false;
    operands_.push_back({where[a], where[b], where[c]});
    where[id] = registers++;
    return true;
  };
  // The operations take turns, in about the order in which a condition has them.
  while (!waiting.empty()) {
    for (auto& [op, nodes] : waiting) {
      if (const size_t steps = std::erase_if(nodes, add_if_ready)) runs_.push_back({op, static_cast<uint32_t>(steps)});
    }
    std::erase_if(waiting, [](const auto& each) { return each.second.empty(); });
  }
  for (const NodeId expression : expressions) results_.push_back(where[expression]);
}

Program::Results::Results(const Program& program, const Problem& problem, const Setting& setting) : program_(program) {
  const size_t count = kVariableCount + program.constants_.size() + program.operands_.size();
  if (count > on_stack_.size()) on_heap_.resize(count);
  Value* const r = registers_ = on_heap_.empty() ? on_stack_.data() : on_heap_.data();
  LoadVariables(problem, setting, VariableValues(r, kVariableCount));
  Value* next = std::ranges::copy(program.constants_, r + kVariableCount).out;
  const auto* step = program.operands_.data();
  for (const auto [op, steps] : program.runs_) {
    const Value* const end = next + steps;
    // Naming each operation lets Apply fold to its few instructions.
#define FP_CASE(name)                                                                                   \
  case Op::name:                                                                                        \
    for (; next != end; ++step) *next++ = Apply(Op::name, r[(*step)[0]], r[(*step)[1]], r[(*step)[2]]); \
    break;
    switch (op) {
      FP_OPERATIONS(FP_CASE)
      default:
        __builtin_unreachable();
    }
  }
}

}  // namespace firstpick::rules
