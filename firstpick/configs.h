// The configuration that a tunable solver of MIOpen should run with: the user's perf-db's, else the system's, else a
// prediction. A program that does not make a picker pays nothing for it.
//
//   absl::StatusOr<firstpick::ConfigPicker> picker = firstpick::ConfigPicker::Create(*ranker, options);
//   firstpick::Configs configs = picker->Pick(*problem, *ranking);
#pragma once

#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "firstpick/config.h"
#include "firstpick/firstpick.h"

namespace firstpick {

// Safe to call from many threads. Copies share their data, and a Config is valid while any copy lives.
class ConfigPicker {
 public:
  // `options` are those that made the ranker. It reads the perf-dbs that they name, or that lie with their find-dbs.
  static absl::StatusOr<ConfigPicker> Create(const Ranker& ranker, const Options& options);

  // One for each solution that the ranker gave for the problem. Under `limits.deterministic`, no prediction splits a
  // sum.
  Configs Pick(const Problem& problem, std::span<const Solution> solutions, const Limits& limits = {}) const;

  // Damage in perf-dbs, and files that are not used.
  std::span<const std::string> notes() const;

 private:
  struct State;

  std::shared_ptr<const State> state_;
};

}  // namespace firstpick
