#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "firstpick/format/explanation_output.h"
#include "firstpick/format/ranking_output.h"

namespace firstpick {
namespace {

void AddDetail(std::string& out, std::string_view label, std::string_view text) {
  absl::StrAppendFormat(&out, "    %-10s %s\n", label, text);
}

std::string Place(const Measurement& measurement) {
  return absl::StrFormat("%s:%d", measurement.file, measurement.line);
}

std::string WithInterval(double time_ms, double low_ms, double high_ms) {
  if (low_ms == high_ms) return FormatMilliseconds(time_ms);
  return absl::StrFormat("%s (%s to %s)", FormatMilliseconds(time_ms), FormatMilliseconds(low_ms),
                         FormatMilliseconds(high_ms));
}

std::string DescribeLimit(Limit limit) {
  if (limit == Limit::kMeasuredOnly) return "MIOPEN_DEBUG_CONV_IMMED_FALLBACK=0";
  return absl::StrFormat("--%s", kLimitNames[static_cast<size_t>(limit)]);
}

void AddUnusedMeasurements(std::string& out, const SolverTrace& trace) {
  constexpr std::array<std::string_view, 4> kCauses = {"", "a more trusted database has this solver",
                                                       "that time is impossible on this device",
                                                       "the rules veto the solver"};
  for (const Measurement& measurement : trace.measurements) {
    if (measurement.use == Measurement::Use::kUsed) continue;
    AddDetail(out, "ignored",
              absl::StrFormat("%s at %s: %s", FormatMilliseconds(measurement.time_ms), Place(measurement),
                              kCauses[static_cast<size_t>(measurement.use)]));
  }
}

void AddDrivers(std::string& out, const Drivers& drivers) {
  constexpr size_t kShown = 3;
  if (drivers.costs_ms.empty()) return;
  double cost_ms = 0;
  double factor = 1;
  for (const Drivers::Part& part : drivers.costs_ms) cost_ms += part.value;
  for (const Drivers::Part& part : drivers.factors) factor *= part.value;

  std::vector<std::string> costs;
  for (const Drivers::Part& part : drivers.costs_ms) {
    if (costs.size() == kShown || part.value < 0.02 * cost_ms) break;
    costs.push_back(absl::StrFormat("%s %.0f%%", part.name, 100 * part.value / cost_ms));
  }
  AddDetail(out, "cost", absl::StrFormat("%s: %s", FormatMilliseconds(cost_ms), Join(costs, ", ")));
  std::vector<std::string> factors;
  for (const Drivers::Part& part : drivers.factors) {
    if (factors.size() < kShown) factors.push_back(absl::StrFormat("%s x%.2f", part.name, part.value));
  }
  if (!factors.empty()) AddDetail(out, "corrected", absl::StrFormat("x%.2f, most for %s", factor, Join(factors, ", ")));
  if (drivers.beyond_data)
    AddDetail(out, "doubt", "its measurements have no such sizes in this type, so the interval is wider");
}

void AddTime(std::string& out, const SolverTrace& trace, const Measurement* used) {
  const Solution& solution = *trace.solution;
  std::string origin = "its rule's roofline estimate; no record or model has this solver";
  if (used != nullptr) {
    origin = "measured, " + Place(*used);
    if (!solution.borrowed_from.empty()) {
      absl::StrAppendFormat(&origin, "; borrowed from %s, where it took %s", solution.borrowed_from,
                            FormatMilliseconds(used->time_ms));
    }
  } else if (solution.source == Source::kModel) {
    origin = trace.model_provenance;
  }
  AddDetail(out, "time", WithInterval(solution.time_ms, solution.time_low_ms, solution.time_high_ms));
  AddDetail(out, NameOf(solution.source), origin);
  AddDrivers(out, trace.drivers);
  if (trace.held_behind != nullptr) {
    AddDetail(out, "held back",
              "not surely faster than " + trace.held_behind->Label() + ", whose time is better known");
  }
}

void AddApplicable(std::string& out, const SolverTrace& trace) {
  const Solver& solver = *trace.solver;
  const Solution& solution = *trace.solution;
  absl::StrAppendFormat(&out, "%2s  %s (id %d, %s%s)\n", trace.rank > 0 ? std::to_string(trace.rank) : "-",
                        solver.Label(), solver.id, NameOf(solver.algorithm),
                        solver.needs_compile ? ", compiles for each problem" : "");
  if (trace.rank == 0) {
    std::vector<std::string> limits;
    std::ranges::transform(trace.removed_by, std::back_inserter(limits), DescribeLimit);
    AddDetail(out, "removed", "by " + (limits.empty() ? "--max" : Join(limits, ", ")));
  }
  const auto found = std::ranges::find(trace.measurements, Measurement::Use::kUsed, &Measurement::use);
  const Measurement* const used = found != trace.measurements.end() ? &*found : nullptr;
  AddTime(out, trace, used);
  AddUnusedMeasurements(out, trace);

  std::string workspace = GroupDigits(solution.workspace_bytes) + " bytes";
  if (used != nullptr && used->workspace_bytes != solution.workspace_bytes) {
    absl::StrAppendFormat(&workspace, " by its formula; the record says %s", GroupDigits(used->workspace_bytes));
  }
  AddDetail(out, "workspace", workspace);
  AddDetail(out, "rule", "every clause holds, " + solver.defined_at);
  if (!solver.undecided.empty()) AddDetail(out, "undecided", solver.undecided);
}

void AddNearest(std::string& out, std::span<const MeasuredProblem> nearest) {
  if (!nearest.empty()) out += "\nThe nearest measured problems\n";
  for (const MeasuredProblem& measured : nearest) {
    absl::StrAppendFormat(&out, "    %s, %.1f doublings away (%s:%d)\n", FormatKey(measured.problem), measured.distance,
                          measured.file, measured.line);
    for (const auto& [solver, time_ms] : measured.timings) {
      absl::StrAppendFormat(&out, "    %12s  %s\n", FormatMilliseconds(time_ms), solver->Label());
    }
  }
}

void AddRejected(std::string& out, std::span<const SolverTrace> rejected) {
  std::string near;
  std::string routine;
  for (const SolverTrace& trace : rejected) {
    const Rejection& rejection = *trace.rejection;
    if (IsRoutine(trace)) {
      absl::StrAppendFormat(
          &routine, "    %s fails %s: needs %s\n", trace.solver->Label(), rejection.clause,
          rejection.values.size() == 2 ? "direction " + rejection.values[1].value : rejection.condition);
      continue;
    }
    absl::StrAppendFormat(&near, " x  %s fails %s%s\n", trace.solver->Label(), rejection.clause,
                          DescribeValues(rejection));
    AddDetail(near, "needs", absl::StrFormat("%s (%s)", rejection.condition, rejection.place));
    if (!rejection.veto.empty()) AddDetail(near, "veto", rejection.veto);
    AddUnusedMeasurements(near, trace);
  }
  if (!near.empty()) out += "\nRejected, each by its first clause that fails\n" + near;
  if (!routine.empty()) out += "\nRejected as meant for another direction, version or device\n" + routine;
}

std::string Summarise(size_t applicable, size_t all) {
  if (all == 0) return "The catalogue has no solvers.";
  if (applicable == 0) return absl::StrFormat("None of the %d solvers applies.", all);
  if (applicable == 1)
    return absl::StrFormat("Only 1 of the %d solvers applies, so no choice of solver will help.", all);
  return absl::StrFormat(
      "%d of the %d solvers apply. They are alternatives: each computes the whole problem in its own way, and only\n"
      "one needs to run. Brackets hold the 80%% interval of an estimate.",
      applicable, all);
}

}  // namespace

void AppendLimitCosts(std::string& out, const Explanation& explanation) {
  if (explanation.costs.empty()) return;
  out += "\nWhat the limits cost\n";
  const auto compare = [&](const Solution& lost) {
    std::string text = absl::StrFormat("%s at %s", lost.solver->Label(), FormatMilliseconds(lost.time_ms));
    if (explanation.ranking.empty()) return text;
    return absl::StrFormat("%s, %.2f times as fast", text, explanation.ranking.front().time_ms / lost.time_ms);
  };
  for (const LimitCost& cost : explanation.costs) {
    absl::StrAppendFormat(&out, "    %s removes %s; without it the pick is %s\n", DescribeLimit(cost.limit),
                          Counted(static_cast<int64_t>(cost.removed), "solver", "solvers"),
                          cost.pick_without ? compare(*cost.pick_without) : "the same");
  }
  if (explanation.costs.size() > 1 && explanation.solvers.front().rank != 1) {
    absl::StrAppendFormat(&out, "    With no limits the pick is %s\n", compare(*explanation.unlimited_pick));
  }
}

bool IsRoutine(const SolverTrace& trace) {
  const Rejection& rejection = *trace.rejection;
  if (!rejection.veto.empty()) return false;
  return trace.measurements.empty() &&
         (rejection.clause == "operation" || rejection.clause == "version" || rejection.clause == "architecture" ||
          (!rejection.values.empty() && rejection.values.front().name == "direction" && rejection.values.size() <= 2));
}

std::string DescribeValues(const Rejection& rejection) {
  std::vector<std::string> values;
  for (const NamedValue& seen : rejection.values) values.push_back(seen.name + " = " + seen.value);
  if (rejection.overflowed) values.emplace_back("a size overflows 64 bits or is divided by 0");
  return values.empty() ? "" : ": " + Join(values, ", ");
}

std::string FormatExplanation(const Ranker& ranker, const Problem& problem, const Explanation& explanation,
                              std::span<const MeasuredProblem> nearest) {
  std::string out = absl::StrFormat("%s on %s\n", FormatKey(problem), DescribeSetting(ranker, OperationOf(problem)));
  const absl::StatusOr<std::string> command = FormatDriverCommand(problem);
  if (command.ok() && ranker.catalogue_info(OperationOf(problem)).has_miopen_files) {
    absl::StrAppendFormat(&out, "MIOpenDriver %s\n", *command);
  }
  const std::span<const SolverTrace> traces = explanation.solvers;
  const auto applicable =
      static_cast<size_t>(std::ranges::count_if(traces, [](const auto& t) { return !t.rejection; }));
  absl::StrAppendFormat(&out, "\n%s\n%s", Summarise(applicable, traces.size()), applicable > 0 ? "\n" : "");
  for (const SolverTrace& trace : traces.first(applicable)) AddApplicable(out, trace);
  if (applicable > 1 && !explanation.ranking.empty()) {
    absl::StrAppendFormat(&out, "\n%s\n", DescribeConfidence(explanation.pick_confidence));
  }
  AppendLimitCosts(out, explanation);
  AddNearest(out, nearest);
  AddRejected(out, traces.subspan(applicable));
  return out;
}

}  // namespace firstpick
