#include "workflows/tune.h"

#include <map>
#include <set>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/db/find_db.h"
#include "engine/io/file.h"
#include "engine/io/output_file.h"
#include "engine/miopen/origin.h"
#include "workflows/answers.h"
#include "workflows/batch.h"

namespace firstpick::workflows {
namespace {

absl::StatusOr<Ranking> SolutionsToTime(const Ranker& ranker, const Problem& problem, const TuneRequest& request) {
  FP_ASSIGN_OR_RETURN(Answer answer, Answerer(ranker, request.choices.limits, request.shortlist).Rank(problem));
  return std::move(answer.ranking);
}

// Every job must come to the same split, so the costs rest on nothing that differs between nodes or between tries: no
// database, no variable, and of the device only its architecture.
absl::StatusOr<ShardWork> OwnShard(const Ranker& running, const Batch& batch, const TuneRequest& request) {
  Options options = request.choices.options;
  options.device = running.device().architecture;
  if (running.catalog(Operation::kConvolution) == running.catalog(Operation::kGemm)) {
    options.catalog = running.catalog(Operation::kGemm);
  }
  options.use_databases = false;
  options.environment = std::nullopt;
  FP_ASSIGN_OR_RETURN(const Ranker ranker, Ranker::Create(options));
  // Without a model of its own, the CPU backend is taken for a small GPU, and is some hundred times slower.
  const double slowdown = options.device == "cpu" && options.model_file.empty() ? 100 : 1;
  const auto cost = [&](const Problem& problem) -> absl::StatusOr<double> {
    FP_ASSIGN_OR_RETURN(Ranking ranked, SolutionsToTime(ranker, problem, request));
    for (Solution& solution : ranked) solution.time_ms *= slowdown;
    return ExpectedTuningMs(ranked, request.tuning);
  };
  return TakeShard(batch.problems, *request.shard, cost);
}

// Refuses an output that holds, or is named for, the measurements of another device or catalogue.
absl::Status CheckDestination(const std::string& path, const Ranker& ranker) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const bool exists = PathExists(path);
  const absl::Status fits =
      CheckDevice(exists ? DescribeDbFile(path, devices) : DescribeDbName(path, devices), ranker.device());
  if (!fits.ok()) return WithContext(path, fits);
  if (!exists) return absl::OkStatus();
  FP_RETURN_IF_ERROR(CheckOutput({path, FileKind::kFindDb}));
  // Where no side file tells, the solvers do.
  FP_ASSIGN_OR_RETURN(const FindDb records, FindDb::Load(path));
  std::map<Operation, std::string_view> strangers;  // a solver of each operation that has no known one
  std::set<Operation> known;
  for (size_t i = 0; i < records.size(); ++i) {
    const Operation operation = OperationOf(records[i].problem());
    if (known.contains(operation) || !records.provenance().catalogue(operation).empty()) continue;
    for (const FindDb::Entry& entry : records[i].entries) {
      const std::string& solver = records.names()[entry.name].text;
      strangers.emplace(operation, solver);
      if (ranker.HasSolver(solver)) known.insert(operation);
    }
  }
  for (const auto& [operation, solver] : strangers) {
    if (known.contains(operation)) continue;
    return BadInput("%s: it has measurements of another catalogue than %s, such as of %s", path,
                    ranker.catalog(operation), Quoted(solver));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Batch> ReadBatch(const std::string& path, const Notify& report_bad_line, const Notify& notify,
                                std::span<const std::string> dynamic_sizes) {
  Batch batch;
  const auto take = [&](int64_t line, const absl::StatusOr<std::vector<Problem>>& problems) {
    if (problems.ok()) {
      batch.problems.insert(batch.problems.end(), problems->begin(), problems->end());
    } else {
      ++batch.bad_lines;
      report_bad_line(absl::StrFormat("%s:%d: %s", path, line, problems.status().message()));
    }
    return absl::OkStatus();
  };
  FP_RETURN_IF_ERROR(ForEachBatchLine(path, take, notify, {}, dynamic_sizes));
  if (batch.problems.empty()) return BadInput("%s: no problem to tune", path);
  return batch;
}

absl::Status CheckTimesItsOwnDevice(Runner& runner) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const BackendInfo& info = runner.backend().info();
  const Device& chosen = runner.ranker().device();
  if (info.architecture == chosen.architecture || !devices.Find(info.DeviceName()).ok()) return absl::OkStatus();
  return BadInput("times measured on %s must not pass for those of %s; leave out --device", info.DeviceName(),
                  chosen.Name());
}

absl::StatusOr<TuneResult> TuneBatch(Runner& runner, const Batch& batch, const TuneRequest& request,
                                     const Progress& progress) {
  FP_RETURN_IF_ERROR(CheckTimesItsOwnDevice(runner));
  FP_RETURN_IF_ERROR(CheckDestination(request.tuning.out, runner.ranker()));
  TuneResult result{&request, &runner.ranker(), batch.bad_lines, {batch.problems, 1, ""}};
  if (request.shard) {
    FP_ASSIGN_OR_RETURN(result.work, OwnShard(runner.ranker(), batch, request));
  }
  const std::vector<Problem>& problems = result.work.problems;
  const std::string step = "tuning " + Counted(std::ssize(problems), "problem", "problems");
  TuneOptions tuning = request.tuning;
  tuning.rank = [&](const Problem& problem) { return SolutionsToTime(runner.ranker(), problem, request); };
  tuning.catalogue = [&](const Problem& problem) { return runner.CatalogueOf(problem); };
  const Limits& limits = request.choices.limits;
  const bool partial = request.shortlist || limits.RemovesAnything() || limits.max_solutions != SIZE_MAX;
  tuning.provenance = {{runner.CatalogueOf(Convolution()), runner.CatalogueOf(Gemm())},
                       runner.ranker().device().ExactName(),
                       partial ? Completeness::kPartial : Completeness::kComplete};
  tuning.progress = [&](int64_t done) {
    progress(step, static_cast<double>(done) / static_cast<double>(problems.size()));
    return !request.should_stop();
  };
  FP_ASSIGN_OR_RETURN(result.tally, Tune(runner.backend(), problems, tuning));
  if (!result.tally.interrupted) progress(step, 1);
  return result;
}

}  // namespace firstpick::workflows
