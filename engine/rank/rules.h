// What the ranker needs from a catalogue of solvers, already bound to one device and version.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"

namespace firstpick {

// The workspace of a solver that has no formula.
inline constexpr int64_t kWorkspaceFromRecord = -1;

// A solver in one configuration, which the rules admit.
struct Candidate {
  uint32_t solver = 0;  // into Rules::solvers()
  bool deterministic = true;
  int64_t workspace_bytes = 0;

  bool operator==(const Candidate&) const = default;
};

using Candidates = absl::InlinedVector<Candidate, 32>;
using Times = absl::InlinedVector<double, 32>;

struct NamedValue {
  std::string name;
  std::string value;
};

// The first clause that a solver fails.
struct Rejection {
  std::string clause;
  std::string condition;
  std::string place;  // "file:line"
  std::vector<NamedValue> values;
  bool overflowed = false;  // the condition has no value, rather than being false
  std::string veto = {};    // if the solver would run, and give wrong results or crash: what is known of that
};

// Safe to call from many threads. Problems must be valid.
class Rules {
 public:
  virtual ~Rules() = default;

  virtual std::span<const Solver> solvers() const = 0;

  // The problem with its attributes and costs. Fails unless the catalogue declares an operation with such a key.
  virtual absl::StatusOr<Declared> Resolve(const Declared& problem) const;
  // Of the declared operation: its sizes in the key's order, and then its attributes.
  virtual std::span<const std::string> declared_names() const { return {}; }

  // Appends the solvers that can run `problem`, in the order of solvers().
  virtual void Admit(const Problem& problem, Candidates& admitted) const = 0;

  // The rules' own guesses at the times of solvers that Admit lists. Always positive.
  virtual Times EstimatesMs(const Problem& problem, std::span<const Candidate> candidates) const = 0;
  double EstimateMs(const Problem& problem, uint32_t solver) const;
  // Where positive, a time that goes before that guess, and before a model of another device or version. May be empty.
  virtual Times BetterEstimatesMs(const Problem& /*problem*/, std::span<const Candidate> /*candidates*/) const {
    return {};
  }

  // For each of solvers(), why Admit leaves it out, or nothing. Much slower than Admit.
  virtual std::vector<std::optional<Rejection>> Judge(const Problem& problem) const = 0;

  // For each of solvers(), the first veto that forbids it, whatever its other clauses say.
  virtual std::vector<std::optional<Rejection>> Vetoes(const Problem& /*problem*/) const {
    return std::vector<std::optional<Rejection>>(solvers().size());
  }
};

// Valid, canonical and resolved, as models and rooflines take it.
absl::StatusOr<Problem> Completed(const Problem& stated, const Rules& rules);

// The index of the solver that has or had this label.
std::optional<uint32_t> FindSolver(std::span<const Solver> solvers, std::string_view name);

}  // namespace firstpick
