// What the records of a find-db are held against. Each record is judged by the catalogue that has its solvers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/text_map.h"
#include "engine/db/entry.h"
#include "engine/db/perf_db.h"
#include "workflows/choices.h"
#include "workflows/databases/config_audit.h"

namespace firstpick {

// One catalogue. The checks that need an absent part are left out.
struct Standard {
  // For a solver that the catalogue has, but not in that configuration.
  static constexpr uint32_t kOtherConfiguration = UINT32_MAX;

  // With the rules and the model of the ranker's catalogue for convolutions.
  static Standard Of(const Ranker& ranker);

  // The index of the solver that has or had this label.
  std::optional<uint32_t> Find(std::string_view label) const;
  const RankEngine* engine() const { return ranker ? &ranker->engine(Operation::kConvolution) : nullptr; }

  CatalogueInfo catalogue;
  std::optional<Version> version;  // nothing if it is unknown, or the catalogue has none
  std::optional<Ranker> ranker;    // nothing if the device is unknown, or the catalogue does not run on it
  std::vector<Solver> solvers;     // named as in `version`
  std::vector<std::string> labels;
  TextMap<uint32_t> solver_of_label;
};

struct Judge {
  struct Request {
    Options options;  // with no device, no rules are applied
    bool version_is_known = true;
    Provenance provenance = {};
  };

  // Opens the chosen catalogue, those that the provenance names, and the built-in ones, in that order.
  static absl::StatusOr<Judge> Open(const Request& request, const workflows::Notify& notify);

  // The first that has a solver of the record; null if none has.
  const Standard* StandardOf(std::span<const EntryText> entries) const;
  // Null if no catalogue has it.
  const Solver* SolverOf(std::string_view label) const;

  std::vector<Standard> standards;
  std::optional<PerfDb> perf_db = std::nullopt;
  ConfigJudge configs = {};
};

// Whether a time is positive, and less than a day.
bool IsMeasurement(double time_ms);

}  // namespace firstpick
