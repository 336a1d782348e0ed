// The rules of a whole catalogue as one flat register program, for the ranker's hot path.
//
// What several solvers need is computed once, up front. The rest is computed solver by solver, and a failed condition
// jumps to the next solver. A program is built for one kind of problem, so most solvers and clauses have folded away.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/rank/rules.h"
#include "rules/graph.h"
#include "rules/variables.h"

namespace firstpick::rules {

// A solver's expressions in a specialised graph.
struct SolverNodes {
  uint32_t solver = 0;
  std::vector<NodeId> conditions;
  std::optional<NodeId> workspace;
  NodeId estimate = kZero;
  NodeId deterministic = kOne;
};

class Program {
 public:
  Program(const Graph& graph, std::span<const SolverNodes> solvers);

  void Run(const Problem& problem, const Setting& setting, Candidates& admitted) const;

 private:
  class Builder;

  // Sets register `target` from three registers. kRequire jumps to instruction `target` unless `a` is true.
  // kAdmit lists solver `target` with workspace `a`, estimate `b` and determinism `c`.
  struct Instruction {
    Op op;
    uint32_t target;
    uint32_t a;
    uint32_t b;
    uint32_t c;
  };

  void Execute(Value* registers, Candidates& admitted) const;

  // The registers are the variables, the constants, and then the results.
  std::vector<Value> constants_;
  size_t register_count_ = 0;
  std::vector<Instruction> instructions_;
};

}  // namespace firstpick::rules
