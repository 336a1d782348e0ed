#include "firstpick/format/explanation_output.h"
#include "firstpick/format/ranking_output.h"

namespace firstpick {
namespace {

std::string_view NameOf(Limit limit) { return kLimitNames[static_cast<size_t>(limit)]; }

void WriteRejection(JsonWriter& json, const SolverTrace& trace) {
  const Rejection& rejection = *trace.rejection;
  json.Field("solver", trace.solver->name);
  if (!trace.solver->config.empty()) json.Field("config", trace.solver->config);
  json.Field("id", trace.solver->id);
  json.Field("status", "rejected");
  json.Field("clause", rejection.clause);
  json.Field("condition", rejection.condition);
  json.Field("place", rejection.place);
  if (!rejection.veto.empty()) json.Field("veto", rejection.veto);
  json.Field("overflowed", rejection.overflowed);
  json.Key("values").Objects(rejection.values, [&](const NamedValue& seen) {
    json.Field("name", seen.name);
    json.Field("value", seen.value);
  });
}

void WriteDrivers(JsonWriter& json, const Drivers& drivers) {
  const auto parts = [&](std::string_view key, std::string_view unit, std::span<const Drivers::Part> list) {
    json.Key(key).Objects(list, [&](const Drivers::Part& part) {
      json.Field("name", part.name);
      json.Field(unit, part.value);
    });
  };
  parts("costs", "time_ms", drivers.costs_ms);
  parts("factors", "factor", drivers.factors);
  json.Field("beyond_data", drivers.beyond_data);
}

void WriteNearest(JsonWriter& json, const MeasuredProblem& measured) {
  json.Field("problem", FormatKey(measured.problem));
  json.Field("file", measured.file);
  json.Field("line", measured.line);
  json.Field("source", NameOf(measured.source));
  json.Field("distance", measured.distance);
  json.Key("times").Objects(measured.timings, [&](const MeasuredProblem::Timing& timing) {
    json.Field("solver", timing.solver->Label());
    json.Field("time_ms", timing.time_ms);
  });
}

void WriteApplicable(JsonWriter& json, const SolverTrace& trace) {
  WriteSolutionFields(json, *trace.solution);
  json.Field("status", trace.rank > 0 ? "kept" : "removed");
  if (trace.rank > 0) json.Field("rank", trace.rank);
  json.Key("removed_by").Array(trace.removed_by, [&](Limit limit) { json.Value(NameOf(limit)); });
  json.Field("place", trace.solver->defined_at);
  json.Field("rule_time_ms", trace.rule_estimate_ms);
  if (trace.prediction) {
    json.Field("model_time_ms", trace.prediction->time_ms);
    json.Field("model", trace.model_provenance);
  }
  if (!trace.drivers.costs_ms.empty()) json.Key("drivers").Object([&] { WriteDrivers(json, trace.drivers); });
  if (trace.held_behind != nullptr) json.Field("held_behind", trace.held_behind->Label());
  if (!trace.solver->undecided.empty()) json.Field("undecided", trace.solver->undecided);
}

void WriteMeasurement(JsonWriter& json, const Measurement& measurement) {
  json.Field("file", measurement.file);
  json.Field("line", measurement.line);
  json.Field("source", NameOf(measurement.source));
  json.Field("time_ms", measurement.time_ms);
  json.Field("workspace_bytes", measurement.workspace_bytes);
  json.Field("use", Measurement::kUseNames[static_cast<size_t>(measurement.use)]);
}

void WriteCost(JsonWriter& json, const LimitCost& cost) {
  json.Field("limit", NameOf(cost.limit));
  json.Field("removed", cost.removed);
  if (cost.pick_without) json.Key("pick_without").Object([&] { WriteSolutionFields(json, *cost.pick_without); });
}

}  // namespace

void WriteExplanationFields(JsonWriter& json, const Ranker& ranker, const Problem& problem,
                            const Explanation& explanation, std::span<const MeasuredProblem> nearest) {
  WriteRankingFields(json, problem, ranker.device().Name(), explanation.ranking, explanation.pick_confidence);
  if (const absl::StatusOr<std::string> command = FormatDriverCommand(problem); command.ok()) {
    json.Field("command", *command);
  }
  json.Field("catalog", ranker.catalog(OperationOf(problem)));
  json.Field("miopen_version", FormatVersion(ranker.miopen_version()));
  json.Key("solvers").Objects(explanation.solvers, [&](const SolverTrace& trace) {
    trace.rejection ? WriteRejection(json, trace) : WriteApplicable(json, trace);
    json.Key("measurements").Objects(trace.measurements, [&](const Measurement& m) { WriteMeasurement(json, m); });
  });
  json.Key("limits").Objects(explanation.costs, [&](const LimitCost& cost) { WriteCost(json, cost); });
  json.Key("nearest_measured").Objects(nearest, [&](const MeasuredProblem& near) { WriteNearest(json, near); });
  json.Key("notes").Array(ranker.notes());
}

}  // namespace firstpick
