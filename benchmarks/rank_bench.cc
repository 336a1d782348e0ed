// Usage: rank_bench [--benchmark_FLAG...] DEVICE VERSION FILE [CATALOG RULES MODEL]
//
// Times a whole ranking, uncached and cached, beside XGBoost on the same rows and trees. FILE has keys, driver commands
// or find-db lines; at most 2,000 of its problems are taken, evenly spaced and then shuffled.
// It also times a ranking with predicted configurations. The last three arguments name solvers of your own.
// FIRSTPICK_CACHE names a cache folder whose calibration is to be used.
// Then it counts the rankings a second that one ranker gives to 1, 2, 4... threads, up to the number of cores.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <thread>

#include "engine/base/status.h"
#include "engine/io/line_reader.h"
#include "firstpick/configs.h"
#include "firstpick/firstpick.h"
#include "models/serve/bound_solver.h"
#include "models/serve/built_in.h"
#include "models/serve/model_file.h"
#include "models/train/booster.h"

namespace firstpick {
namespace {

constexpr size_t kMostProblems = 2000;
constexpr const char* kPeer = "XGBoost_trees_alone";
constexpr const char* kUncached = "Rank_uncached";
constexpr const char* kCached = "Rank_cached";
constexpr const char* kConfigured = "Rank_with_configs";

absl::StatusOr<std::vector<Problem>> ReadProblems(const std::string& path) {
  std::vector<Problem> all;
  FP_RETURN_IF_ERROR(ForEachLine(path, [&](const Line& line) {
    const absl::StatusOr<std::vector<Problem>> problems = ParseProblems(line.text);
    if (!problems.ok()) return WithContext(absl::StrFormat("%s:%d", path, line.number), problems.status());
    all.insert(all.end(), problems->begin(), problems->end());
    return absl::OkStatus();
  }));
  if (all.empty()) return BadInput("%s has no problems", path);
  std::vector<Problem> taken(std::min(all.size(), kMostProblems));
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = all[i * all.size() / taken.size()];
  std::ranges::shuffle(taken, std::mt19937(1));
  return taken;
}

// XGBoost at its best: the features are ready, and all the trees that a ranking walks are in one booster, so that it
// takes one in-place call. That gives only their sum; a time for each solver would take a call for each.
class Peer {
 public:
  absl::Status Add(const Problem& problem, const Ranker& ranker, std::span<const models::DeviceModel* const> nearest) {
    FP_ASSIGN_OR_RETURN(const Ranking ranking, ranker.Rank(problem));
    std::vector<const Solver*> used;
    for (const Solution& solution : ranking) {
      if (solution.source == Source::kModel) used.push_back(solution.solver);
    }
    std::ranges::sort(used);
    std::vector<models::TreeBlock> blocks;
    const auto add = [&](const models::SolverModel* model) {
      for (; model != nullptr; model = model->base.get()) {
        blocks.insert(blocks.end(), model->correction.blocks.begin(), model->correction.blocks.end());
      }
    };
    for (const Solver* const solver : used) {
      const std::optional<models::BoundSolver> bound = models::BindSolver(nearest, *solver, ranker.device(), {});
      if (!bound) continue;
      blocks.insert(blocks.end(), bound->model.spread.blocks.begin(), bound->model.spread.blocks.end());
      add(&bound->model);
      if (bound->second_opinion) add(&*bound->second_opinion);
    }
    if (!boosters_.contains(used)) {
      FP_ASSIGN_OR_RETURN(models::Booster booster, models::Booster::FromForest(blocks));
      boosters_.emplace(used, std::move(booster));
    }
    rows_.emplace_back(&boosters_.at(used), models::Describe(problem, ranker.device()).features);
    trees_ += blocks.size() * models::kTreesPerBlock;
    return Predict(rows_.size() - 1).status();
  }

  absl::StatusOr<float> Predict(size_t row) const { return rows_[row].first->Predict(rows_[row].second); }
  size_t MeanTrees() const { return trees_ / rows_.size(); }

 private:
  std::map<std::vector<const Solver*>, models::Booster> boosters_;
  std::vector<std::pair<const models::Booster*, models::Features>> rows_;
  size_t trees_ = 0;
};

template <typename Work>
void Loop(benchmark::State& state, size_t count, size_t next, const Work& work) {
  for ([[maybe_unused]] auto iteration : state) {
    auto result = work(next);
    benchmark::DoNotOptimize(result);
    if (++next == count) next = 0;
  }
}

template <typename Work>
void Register(const char* name, size_t count, const Work& work) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& state) { Loop(state, count, 0, work); });
}

// The threads share the work's ranker, and start at different problems.
template <typename Work>
void RegisterThreaded(const char* name, size_t count, const Work& work) {
  const auto run = [=](benchmark::State& state) {
    Loop(state, count, count * static_cast<size_t>(state.thread_index()) / static_cast<size_t>(state.threads()), work);
    state.SetItemsProcessed(state.iterations());
  };
  const int cores = std::max(2, static_cast<int>(std::thread::hardware_concurrency()));
  benchmark::RegisterBenchmark(name, run)->ThreadRange(1, cores)->UseRealTime();
}

// Keeps each benchmark's least CPU time over its repetitions, or its highest rate if it is threaded.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      if (const auto rate = run.counters.find("items_per_second"); rate != run.counters.end()) {
        double& highest = rates_[run.run_name.function_name][run.threads];
        highest = std::max(highest, rate->second.value);
        continue;
      }
      double& least = least_.try_emplace(run.run_name.function_name, run.GetAdjustedCPUTime()).first->second;
      least = std::min(least, run.GetAdjustedCPUTime());
    }
  }

  void PrintRatio(const char* fast, const char* slow) const {
    if (!least_.contains(fast) || !least_.contains(slow)) return;
    absl::PrintF("%s (%.0f ns) is %.1f times as fast as %s (%.0f ns)\n", fast, least_.at(fast),
                 least_.at(slow) / least_.at(fast), slow, least_.at(slow));
  }

  void PrintRates() const {
    for (const auto& [name, rates] : rates_) {
      for (const auto& [threads, rate] : rates) {
        absl::PrintF("%s on %d: %.0f rankings a second, %.2f times the rate on %d\n", name, threads, rate,
                     rate / rates.begin()->second, rates.begin()->first);
      }
    }
  }

 private:
  std::map<std::string, double> least_;
  std::map<std::string, std::map<int64_t, double>> rates_;  // by threads
};

absl::Status RunAll(std::span<char* const> arguments) {
  const bool own_solvers = arguments.size() == 7;
  if (arguments.size() != 4 && !own_solvers) {
    return BadInput("usage: rank_bench [--benchmark_FLAG...] DEVICE VERSION FILE [CATALOG RULES MODEL]");
  }
  FP_ASSIGN_OR_RETURN(const Version version, ParseVersion(arguments[2]));
  FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, ReadProblems(arguments[3]));
  Options options{.device = arguments[1], .miopen_version = version};
  if (const std::string cache(Environment::OfThisProcess().Text("FIRSTPICK_CACHE")); !cache.empty()) {
    options.environment = Environment().WithDefault("FIRSTPICK_CACHE", cache);
    options.use_databases = false;
  }
  if (own_solvers) {
    options.catalog = arguments[4];
    options.rule_folders = {arguments[5]};
    options.model_file = arguments[6];
  }
  FP_ASSIGN_OR_RETURN(const Ranker cached, Ranker::Create(options));
  options.cache_entries = 0;
  FP_ASSIGN_OR_RETURN(const Ranker uncached, Ranker::Create(options));
  FP_ASSIGN_OR_RETURN(const ConfigPicker picker, ConfigPicker::Create(uncached, options));
  FP_ASSIGN_OR_RETURN(const std::vector<models::DeviceModel> all_models,
                      own_solvers ? models::ReadModelFile(options.model_file) : models::BuiltInModels());
  const auto nearest =
      models::NearestModels(all_models, cached.catalog(OperationOf(problems.front())), cached.device(), version);
  Peer peer;
  for (const Problem& problem : problems) FP_RETURN_IF_ERROR(peer.Add(problem, cached, nearest));

  Register(kPeer, problems.size(), [&](size_t i) { return peer.Predict(i); });
  Register(kUncached, problems.size(), [&](size_t i) { return uncached.Rank(problems[i]); });
  Register(kCached, problems.size(), [&](size_t i) { return cached.Rank(problems[i]); });
  Register(kConfigured, problems.size(),
           [&](size_t i) { return picker.Pick(problems[i], *uncached.Rank(problems[i])); });
  RegisterThreaded("Threads_uncached", problems.size(), [&](size_t i) { return uncached.Rank(problems[i]); });
  RegisterThreaded("Threads_cached", problems.size(), [&](size_t i) { return cached.Rank(problems[i]); });
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  absl::PrintF("\n%d problems on %s, %d trees each on average\n", problems.size(), cached.device().Name(),
               peer.MeanTrees());
  reporter.PrintRatio(kUncached, kPeer);
  reporter.PrintRatio(kCached, kUncached);
  reporter.PrintRatio(kUncached, kConfigured);
  reporter.PrintRates();
  return absl::OkStatus();
}

}  // namespace
}  // namespace firstpick

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const absl::Status status = firstpick::RunAll({argv, static_cast<size_t>(argc)});
  if (!status.ok()) absl::FPrintF(stderr, "%s\n", status.message());
  return status.ok() ? 0 : 2;
}
