// Expressions as a flat register program, for the ranker's hot path.
//
// A program is built for one kind of problem, so most solvers and clauses have folded away. It computes all the rest,
// with the steps of one operation side by side: choosing an operation takes a processor several times as long as doing
// it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "rules/language/graph.h"
#include "rules/language/variables.h"

namespace firstpick::rules {

class Program {
 public:
  Program(const Graph& graph, std::span<const NodeId> expressions);

  // The values of a program's expressions for one problem.
  class Results {
   public:
    Results(const Program& program, const Problem& problem, const Setting& setting);
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;

    Value operator[](size_t expression) const { return registers_[program_.results_[expression]]; }

   private:
    const Program& program_;
    std::array<Value, 2048> on_stack_;  // left unset: a register is written before it is read
    std::vector<Value> on_heap_;
    Value* registers_;
  };

 private:
  struct Run {
    Op op;
    uint32_t steps;
  };

  // The registers are the variables, the constants, and then one for each step.
  std::vector<Value> constants_;
  std::vector<std::array<uint32_t, 3>> operands_;  // by step
  std::vector<Run> runs_;
  std::vector<uint32_t> results_;
};

}  // namespace firstpick::rules
