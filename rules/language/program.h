// Expressions as a flat register program, for the ranker's hot path.
//
// What several solvers need is computed once, up front. The rest is computed solver by solver, and a failed condition
// jumps to the next solver. A program is built for one kind of problem, so most solvers and clauses have folded away.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/rank/rules.h"
#include "rules/language/graph.h"
#include "rules/language/variables.h"

namespace firstpick::rules {

// A solver's expressions in a specialised graph.
struct SolverNodes {
  uint32_t solver = 0;
  std::vector<NodeId> conditions;
  std::optional<NodeId> workspace;
  NodeId deterministic = kOne;
};

class Program {
 public:
  // A program for Admit.
  Program(const Graph& graph, std::span<const SolverNodes> solvers);
  // A program for Evaluate.
  Program(const Graph& graph, NodeId expression);

  void Admit(const Problem& problem, const Setting& setting, Candidates& admitted) const;
  Value Evaluate(const Problem& problem, const Setting& setting) const;

 private:
  class Builder;

  // Sets register `target` from three registers, or, as a guard, jumps to instruction `target` unless the result is
  // true. kAdmit lists solver `target` with workspace `a` and determinism `b`.
  struct Instruction {
    Op op;
    bool guard;
    uint32_t target;
    uint32_t a;
    uint32_t b;
    uint32_t c;
  };

  // Returns the register `result_`.
  Value Run(const Problem& problem, const Setting& setting, Candidates* admitted) const;

  // The registers are the variables, the constants, and then the results.
  std::vector<Value> constants_;
  size_t register_count_ = 0;
  uint32_t result_ = 0;
  std::vector<Instruction> instructions_;
};

}  // namespace firstpick::rules
