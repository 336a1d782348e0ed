#include "rules/program.h"

#include <algorithm>
#include <array>

namespace firstpick::rules {

class Program::Builder {
 public:
  Builder(const Graph& graph, Program& program) : graph_(graph), program_(program), uses_(graph.size()) {}

  void Build(std::span<const SolverNodes> solvers) {
    for (const SolverNodes& solver : solvers) {
      for (const NodeId condition : solver.conditions) MarkUsed(condition, solver);
      for (const NodeId result : {solver.workspace.value_or(kZero), solver.estimate, solver.deterministic}) {
        MarkUsed(result, solver);
      }
    }
    const uint32_t from_record = AddConstant(kWorkspaceFromRecord);
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (node.op == Op::kVariable) uses_[id].where = static_cast<uint32_t>(node.value);
      if (node.op == Op::kConstant && (uses_[id].last_user != nullptr || id == kZero)) {
        uses_[id].where = AddConstant(node.value);
      }
    }
    program_.register_count_ = kVariableCount + program_.constants_.size();
    for (NodeId id = 0; id < graph_.size(); ++id) {
      if (uses_[id].shared) Compute(id);
    }
    for (const SolverNodes& solver : solvers) AddSolver(solver, from_record);
  }

 private:
  struct Use {
    const SolverNodes* last_user = nullptr;
    bool shared = false;
    std::optional<uint32_t> where;  // its register, once an instruction has computed it
  };

  uint32_t AddConstant(Value value) {
    program_.constants_.push_back(value);
    return static_cast<uint32_t>(kVariableCount + program_.constants_.size() - 1);
  }

  void MarkUsed(NodeId id, const SolverNodes& user) {
    Use& use = uses_[id];
    if (use.last_user == &user) return;
    use.shared = std::exchange(use.last_user, &user) != nullptr;
    if (graph_[id].is_leaf()) return;
    for (const NodeId operand : graph_[id].operands) MarkUsed(operand, user);
  }

  uint32_t Compute(NodeId id) {
    std::optional<uint32_t>& where = uses_[id].where;
    if (!where) {
      const Node& node = graph_[id];
      const std::array operands = {Compute(node.operands[0]), Compute(node.operands[1]), Compute(node.operands[2])};
      where = static_cast<uint32_t>(program_.register_count_++);
      program_.instructions_.push_back({node.op, *where, operands[0], operands[1], operands[2]});
    }
    return *where;
  }

  // Testing the sides of an `and` one at a time skips the second when the first fails.
  void Require(NodeId id, std::vector<size_t>& jumps) {
    const Node& node = graph_[id];
    if (node.op == Op::kAnd && !uses_[id].where) {
      Require(node.operands[0], jumps);
      Require(node.operands[1], jumps);
      return;
    }
    const uint32_t condition = Compute(id);
    jumps.push_back(program_.instructions_.size());
    program_.instructions_.push_back({Op::kRequire, 0, condition, 0, 0});
  }

  void AddSolver(const SolverNodes& solver, uint32_t from_record) {
    std::vector<size_t> jumps;
    for (const NodeId condition : solver.conditions) Require(condition, jumps);
    const Instruction admit = {Op::kAdmit, solver.solver, solver.workspace ? Compute(*solver.workspace) : from_record,
                               Compute(solver.estimate), Compute(solver.deterministic)};
    std::vector<Instruction>& instructions = program_.instructions_;
    instructions.push_back(admit);
    for (const size_t jump : jumps) instructions[jump].target = static_cast<uint32_t>(instructions.size());
  }

  const Graph& graph_;
  Program& program_;
  std::vector<Use> uses_;
};

Program::Program(const Graph& graph, std::span<const SolverNodes> solvers) { Builder(graph, *this).Build(solvers); }

void Program::Run(const Problem& problem, const Setting& setting, Candidates& admitted) const {
  std::array<Value, 4096> on_stack;  // left unset: a register is written before it is read
  std::vector<Value> on_heap(register_count_ > on_stack.size() ? register_count_ : 0);
  Value* const registers = on_heap.empty() ? on_stack.data() : on_heap.data();
  LoadVariables(problem, setting, VariableValues(registers, kVariableCount));
  std::ranges::copy(constants_, registers + kVariableCount);
  Execute(registers, admitted);
}

void Program::Execute(Value* registers, Candidates& admitted) const {
  const Instruction* const first = instructions_.data();
  const Instruction* const end = first + instructions_.size();
  for (const Instruction* next = first; next != end;) {
    const Instruction& step = *next++;
    const Value a = registers[step.a];
    if (step.op == Op::kRequire) {
      if (a != 1) next = first + step.target;
    } else if (step.op == Op::kAdmit) {
      admitted.push_back({step.target, registers[step.c] == 1, a, AsReal(registers[step.b])});
    } else {
      registers[step.target] = Apply(step.op, a, registers[step.b], registers[step.c]);
    }
  }
}

}  // namespace firstpick::rules
