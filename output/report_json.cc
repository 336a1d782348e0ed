#include "engine/io/json.h"
#include "firstpick/format/ranking_output.h"
#include "output/problem_words.h"
#include "output/report.h"
#include "output/report_findings.h"
#include "output/report_summary.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

void WriteProblemFields(JsonWriter& json, const Workload& work, const workload::ProblemDiagnosis& problem) {
  const workload::LoggedProblem& logged = *problem.logged;
  json.Field("problem", FormatKey(logged.problem));
  json.Field("calls", logged.calls);
  json.Field("find_calls", logged.finds);
  json.Field("line", logged.first_line);
  json.Field("total_ms", problem.total_ms());
  json.Field("share", work.diagnosis.Share(problem));
  json.Field("record", workload::kRecordNames[static_cast<size_t>(problem.record)]);
  json.Field("searches", problem.searches);
  json.Field("confident", problem.confident);
  json.Field("naive_only", problem.naive_only);
  json.Key("solutions").Objects(problem.solutions, [&](const Solution& each) { WriteSolutionFields(json, each); });
  json.Key("changes").Objects(problem.changes, [&](const workload::Change& change) {
    json.Field("kind", change.kind);
    json.Field("change", change.name);
    json.Field("problem", FormatKey(change.problem));
    json.Field("solver", change.pick.solver->name);
    json.Field("time_ms", change.time_ms());
    json.Field("gain", problem.solutions.front().time_ms / change.time_ms());
    json.Field("copies_ms", change.copies_ms);
  });
  json.Field("description", DescribeProblem(logged.problem));
  json.Field("basis", BasisOf(problem));
  json.Field("search_ms", problem.search_ms);
  json.Field("catalog", work.ranker.catalog(OperationOf(logged.problem)));
  json.Field("roofline_ms", problem.roofline_ms);
  json.Field("roofline_share", problem.roofline_share());
  json.Field("bound", workload::kBoundNames[static_cast<size_t>(problem.bound)]);
  if (!logged.layers.empty()) json.Key("layers").Array(logged.layers);
  if (logged.tuned) {
    json.Key("tuned").Object([&] {
      json.Field("solver", logged.tuned->solver);
      json.Field("time_ms", logged.tuned->time_ms);
    });
  }
  if (problem.choice) {
    json.Key("chosen").Object([&] {
      json.Field("solver", problem.choice->solver->name);
      json.Field("time_ms", problem.choice->time_ms);
      json.Field("pick_ms", problem.choice->pick_ms);
      json.Field("slowdown", problem.choice->slowdown);
    });
  }
  if (!problem.naive_only) return;
  json.Key("rejected").Objects(NearRejections(work, logged.problem), [&](const SolverTrace& trace) {
    json.Field("solver", trace.solver->name);
    json.Field("clause", trace.rejection->clause);
    json.Field("condition", trace.rejection->condition);
  });
}

void WriteWarningFields(JsonWriter& json, const workload::WarningDiagnosis& judged) {
  json.Field("verdict", workload::kVerdictNames[static_cast<size_t>(judged.verdict)]);
  json.Field("solver", judged.warning->solver);
  json.Field("required_bytes", judged.warning->required_bytes);
  json.Field("provided_bytes", judged.warning->provided_bytes);
  json.Field("line", judged.warning->first_line);
  json.Field("count", judged.warning->count);
  json.Field("problem", judged.logged ? std::optional(FormatKey(judged.logged->problem)) : std::nullopt);
  json.Field("best_fitting", judged.best_fitting ? std::optional(judged.best_fitting->solver->name) : std::nullopt);
  json.Field("lost_ms", judged.lost_ms);
}

void WriteOpeningFields(JsonWriter& json, const workload::Log& log, const std::vector<Statement>& summary) {
  json.Key("summary").Array(summary, [&](const Statement& statement) { json.Value(statement.text); });
  json.Key("troubles").Objects(log.troubles, [&](const workload::LoggedTrouble& trouble) {
    json.Field("kind", workload::kTroubleNames[static_cast<size_t>(trouble.kind)]);
    json.Field("line", trouble.first_line);
    json.Field("count", trouble.count);
    json.Field("text", trouble.first_text);
  });
  if (!log.crash) return;
  json.Key("crash").Object([&] {
    const auto& [problem, solver, stage, warning] = log.crash->activity;
    json.Field("kind", workload::kTroubleNames[static_cast<size_t>(log.crash->kind)]);
    json.Field("line", log.crash->first_line);
    if (problem) json.Field("problem", FormatKey(log.problems[*problem].problem));
    if (!solver.empty()) json.Field("solver", solver);
  });
}

}  // namespace

std::string MessagesAsJson(const workload::Log& log) {
  return JsonLine([&](JsonWriter& json) {
    WriteOpeningFields(json, log, SummariseMessages(log));
    json.Key("problems").Array(std::array<int, 0>{});
  });
}

void WriteReportAsJson(const Workload& work, const std::function<void(std::string_view)>& write) {
  const workload::Diagnosis& diagnosis = work.diagnosis;
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("device", work.ranker.device().Name());
    json.Field("miopen_version", FormatVersion(work.ranker.miopen_version()));
    json.Field("calls", diagnosis.calls);
    json.Field("total_ms", diagnosis.total_ms);
    json.Field("other_commands", work.log.other_commands);
    json.Field("unreadable_lines", work.log.unreadable.count);
    json.Field("product", work.ranker.device().product);
    json.Key("omissions").Array(work.log.omissions);
    WriteOpeningFields(json, work.log, Summarise(work));
    json.Key("search").Object([&] {
      json.Field("timing_ms", diagnosis.search.timing_ms);
      json.Field("needless_naive_ms", diagnosis.search.needless_naive_ms);
      json.Field("compiling_ms", diagnosis.search.compiling_ms);
    });
    json.Key("shapes").Objects(TotalsByShape(diagnosis), [&](const ShapeTotal& total) {
      json.Field("shape", total.shape);
      json.Field("distinct_problems", total.problems);
      json.Field("calls", total.calls);
      json.Field("total_ms", total.total_ms);
      json.Field("search_ms", total.search_ms);
    });
    json.Key("problems").Objects(diagnosis.problems, [&](const workload::ProblemDiagnosis& problem) {
      WriteProblemFields(json, work, problem);
      write(out);
      out.clear();
    });
    json.Key("workspace_warnings").Objects(diagnosis.warnings, [&](const auto& each) {
      WriteWarningFields(json, each);
    });
    json.Key("changes").Objects(diagnosis.changes, [&](const workload::WholeChange& change) {
      json.Field("change", change.name);
      json.Field("total_ms", change.total_ms);
    });
    json.Key("next_steps").Objects(ListNextSteps(work), [&](const Statement& step) {
      json.Field("text", step.text);
      if (!step.quote.empty()) json.Field("command", step.quote);
    });
  });
  write(out);
}

}  // namespace firstpick::output
