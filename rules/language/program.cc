#include "rules/language/program.h"

#include <algorithm>
#include <array>

namespace firstpick::rules {

class Program::Builder {
 public:
  Builder(const Graph& graph, Program& program) : graph_(graph), program_(program), uses_(graph.size()) {}

  void Build(std::span<const SolverNodes> solvers) {
    for (size_t i = 0; i < solvers.size(); ++i) {
      for (const NodeId condition : solvers[i].conditions) MarkUsed(condition, i);
      MarkUsed(solvers[i].workspace.value_or(kZero), i);
      MarkUsed(solvers[i].deterministic, i);
    }
    const uint32_t from_record = AddConstant(kWorkspaceFromRecord);
    PlaceLeaves();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (uses_[id].shared) Compute(id);
    }
    for (const SolverNodes& solver : solvers) AddSolver(solver, from_record);
  }

  void Build(NodeId expression) {
    MarkUsed(expression, 0);
    PlaceLeaves();
    program_.result_ = Compute(expression);
  }

 private:
  struct Use {
    std::optional<size_t> last_user;
    bool shared = false;
    std::optional<uint32_t> where;  // its register, once an instruction has computed it
  };

  uint32_t AddConstant(Value value) {
    program_.constants_.push_back(value);
    return static_cast<uint32_t>(kVariableCount + program_.constants_.size() - 1);
  }

  void MarkUsed(NodeId id, size_t user) {
    Use& use = uses_[id];
    if (use.last_user == user) return;
    use.shared = std::exchange(use.last_user, user).has_value();
    if (graph_[id].is_leaf()) return;
    for (const NodeId operand : graph_[id].operands) MarkUsed(operand, user);
  }

  void PlaceLeaves() {
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::kVariable) uses_[id].where = static_cast<uint32_t>(node.value);
      if (node.op == Op::kConstant && (uses_[id].last_user || id == kZero)) uses_[id].where = AddConstant(node.value);
    }
    program_.register_count_ = kVariableCount + program_.constants_.size();
  }

  // Computes the operands first. The caller sets the target.
  Instruction& AddOperation(const Node& node, bool guard) {
    const std::array operands = {Compute(node.operands[0]), Compute(node.operands[1]), Compute(node.operands[2])};
    return program_.instructions_.emplace_back(Instruction{node.op, guard, 0, operands[0], operands[1], operands[2]});
  }

  uint32_t Compute(NodeId id) {
    if (!uses_[id].where) {
      Instruction& instruction = AddOperation(graph_[id], false);
      uses_[id].where = instruction.target = static_cast<uint32_t>(program_.register_count_++);
    }
    return *uses_[id].where;
  }

  void Require(NodeId id, std::vector<size_t>& guards) {
    const Node& node = graph_[id];
    if (node.op == Op::kAnd && !uses_[id].where) {
      // One side at a time, which skips the second when the first fails.
      Require(node.operands[0], guards);
      Require(node.operands[1], guards);
      return;
    }
    AddOperation(uses_[id].where ? Node{Op::kNotEqual, {id, kZero, kZero}} : node, true);
    guards.push_back(program_.instructions_.size() - 1);
  }

  void AddSolver(const SolverNodes& solver, uint32_t from_record) {
    std::vector<size_t> guards;
    for (const NodeId condition : solver.conditions) Require(condition, guards);
    const uint32_t workspace = solver.workspace ? Compute(*solver.workspace) : from_record;
    const uint32_t deterministic = Compute(solver.deterministic);
    std::vector<Instruction>& instructions = program_.instructions_;
    instructions.push_back({Op::kAdmit, false, solver.solver, workspace, deterministic, 0});
    for (const size_t guard : guards) instructions[guard].target = static_cast<uint32_t>(instructions.size());
  }

  const Graph& graph_;
  Program& program_;
  std::vector<Use> uses_;
};

Program::Program(const Graph& graph, std::span<const SolverNodes> solvers) { Builder(graph, *this).Build(solvers); }
Program::Program(const Graph& graph, NodeId expression) { Builder(graph, *this).Build(expression); }

void Program::Admit(const Problem& problem, const Setting& setting, Candidates& admitted) const {
  Run(problem, setting, &admitted);
}

Value Program::Evaluate(const Problem& problem, const Setting& setting) const { return Run(problem, setting, nullptr); }

Value Program::Run(const Problem& problem, const Setting& setting, Candidates* admitted) const {
  std::array<Value, 2048> on_stack;  // left unset: a register is written before it is read
  std::vector<Value> on_heap(register_count_ > on_stack.size() ? register_count_ : 0);
  Value* const r = on_heap.empty() ? on_stack.data() : on_heap.data();
  LoadVariables(problem, setting, VariableValues(r, kVariableCount));
  std::ranges::copy(constants_, r + kVariableCount);

  const Instruction* const first = instructions_.data();
  const Instruction* const end = first + instructions_.size();
  for (const Instruction* next = first; next != end;) {
    const Instruction& step = *next++;
    Value result = kUndefined;
    // Naming each operation lets Apply fold to its few instructions, so that a step is one jump.
#define FP_CASE(name)                                          \
  case Op::name:                                               \
    result = Apply(Op::name, r[step.a], r[step.b], r[step.c]); \
    break;
    switch (step.op) {
      FP_OPERATIONS(FP_CASE)
      case Op::kAdmit:
        admitted->emplace_back() = {step.target, r[step.b] == 1, r[step.a]};  // push_back would stall on a copy
        continue;
      default:
        __builtin_unreachable();
    }
    if (!step.guard) {
      r[step.target] = result;
    } else if (result != 1) {
      next = first + step.target;
    }
  }
  return r[result_];
}

}  // namespace firstpick::rules
