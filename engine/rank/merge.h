// The merge of rules, databases and model into one ordered list. docs/reference.md states the policy.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/db/find_db.h"
#include "engine/device/device.h"
#include "engine/rank/explanation.h"
#include "engine/rank/reach.h"
#include "engine/rank/rules.h"
#include "engine/rank/time_model.h"

namespace firstpick {

struct Database {
  std::shared_ptr<const FindDb> records;
  Source source = Source::kUserDb;
  // Set when it was measured on a part with another number of units; its times are then scaled.
  std::optional<Device> measured_on;
};

struct Layers {
  Device device;
  std::unique_ptr<const Rules> rules;
  std::vector<Database> databases;         // the most trusted first
  std::unique_ptr<const TimeModel> model;  // may be null
  Reach reach = {};
};

class Merger {
 public:
  explicit Merger(Layers layers);

  // Appends every applicable solver, best first. `problem` is as Completed gives it.
  // `traces` is empty, or has an element for each of the rules' solvers; those then get what the layers said.
  void Merge(const Problem& problem, Ranking& ranking, std::span<SolverTrace> traces = {}) const;

  const Layers& layers() const { return layers_; }

 private:
  // What is looked up once for each of layers_.databases.
  struct DatabaseIndex {
    std::vector<std::optional<uint32_t>> solver_of_name;
    std::string borrowed_from;
  };

  void TakeMeasurements(size_t database, const Problem& problem, Candidates& unmeasured, Ranking& ranking,
                        std::span<SolverTrace> traces) const;
  void AddEstimates(const Problem& problem, const Candidates& unmeasured, Ranking& ranking) const;
  void TraceEstimates(const Problem& problem, const Candidates& admitted, std::span<SolverTrace> traces) const;

  Layers layers_;
  std::span<const Solver> solvers_;
  std::vector<DatabaseIndex> indices_;
};

// For each of the database's names(), its index in `solvers`.
std::vector<std::optional<uint32_t>> SolversOfNames(std::span<const Solver> solvers, const FindDb& database);

// Whether a solver could have taken this long. MIOpen's databases hold zeros and times beyond any device's peak.
bool IsPossibleTime(double time_ms, const Solver& solver, const Problem& problem, const Device& device);

}  // namespace firstpick
