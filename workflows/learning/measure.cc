#include "workflows/learning/measure.h"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <random>

#include "engine/base/status.h"
#include "engine/io/file.h"
#include "engine/rank/selection.h"
#include "firstpick/learner.h"
#include "workflows/learning/machine_databases.h"

namespace firstpick::workflows {
namespace {

constexpr size_t kMostPerAlgorithm = 1500;
constexpr int kProblemsCompared = 40;
constexpr select::Policy kPolicy = {.samples = 1};
constexpr size_t kMostSolversTimed = 6;
// Checking a solver takes about this long whatever its speed, as does timing it this many times.
constexpr double kCheckMs = 20;
constexpr double kRunsOfOneTiming = 5;

// A layer such as image networks and language models have.
Problem UsualProblem(std::mt19937& random, bool with_gemms) {
  const auto one_of = [&](std::initializer_list<int64_t> values) { return values.begin()[random() % values.size()]; };
  const auto channels = [&] { return one_of({16, 32, 64, 128, 192, 256, 320, 512, 1024}); };
  const auto type = static_cast<DataType>(one_of({0, 1, 1, 2}));
  if (with_gemms && random() % 4 == 0) {
    return Gemm{one_of({1, 16, 128, 1024}), channels() * one_of({1, 4}), channels() * one_of({1, 4}), 1, type, false,
                random() % 2 == 0};
  }
  const int64_t side = one_of({7, 14, 28, 32, 56, 64, 128, 256, 512});
  const int64_t filter = one_of({1, 1, 3, 3, 3, 3, 5, 7});
  const int64_t stride = one_of({1, 1, 1, 2});
  Convolution p{.n = one_of({1, 1, 2, 8, 32}),
                .c = random() % 12 == 0 ? 3 : channels(),
                .k = channels(),
                .in = {1, side, side},
                .filter = {1, filter, filter},
                .pad = {0, filter / 2, filter / 2},
                .stride = {1, stride, stride}};
  if (filter > 1 && random() % 8 == 0) p.groups = p.c = p.k;
  if (filter == 3 && random() % 10 == 0) p.dims = 3, p.in.d = 8, p.filter.d = 3, p.pad.d = 1;
  p.out = OutputExtent(p).value_or(Extent());
  p.x = p.w = p.y = {type, random() % 4 == 0 ? Layout::kNhwc : Layout::kNchw};
  p.direction = static_cast<Direction>(one_of({0, 0, 1, 2}));
  return Canonical(p);
}

class Student {
 public:
  Student(Learner learner, std::string path) : learner_(std::move(learner)), path_(std::move(path)) {}

  // Learns the records that were added to the file since the last call.
  void CatchUp() {
    absl::StatusOr<FindDb> loaded = FindDb::Load(path_);
    if (!loaded.ok()) return;
    const Device& device = learner_.engine().device();
    std::vector<Lesson> added;
    for (size_t i = 0; i < loaded->size(); ++i) {
      if (!records_ || !records_->Find((*loaded)[i].problem())) AppendLessons(*loaded, i, device, device, added);
    }
    learner_.Learn(added);
    records_ = *std::move(loaded);
  }

  // What a Selector would set out to time.
  absl::StatusOr<Ranking> Contenders(const Problem& problem) const {
    FP_ASSIGN_OR_RETURN(const Ranking ranking, learner_.engine().Rank(problem, {.max_solutions = kMostSolversTimed}));
    select::Store store({});
    const select::Selector selector(TaskOf(problem, "", ""), CandidatesOf(ranking), store, kPolicy);
    Ranking contenders;
    for (const size_t trial : selector.Trials()) contenders.push_back(ranking[trial]);
    return contenders;
  }

  // Of some new problems, the one whose solvers are the least known for the time that they take.
  std::optional<Problem> MostInstructive() {
    const bool with_gemms = &learner_.engine() == &learner_.ranker().engine(Operation::kGemm);
    std::optional<Problem> best;
    double best_worth = 0;
    for (int i = 0; i < kProblemsCompared; ++i) {
      const Problem problem = UsualProblem(random_, with_gemms);
      const Ranking contenders = Contenders(problem).value_or(Ranking());
      if (contenders.size() < 2 || (records_ && records_->Find(problem))) continue;
      double doubt = 0;
      double cost_ms = 0;
      for (const Solution& solution : contenders) {
        doubt += learner_.Doubt(problem, *solution.solver);
        cost_ms += kCheckMs + kRunsOfOneTiming * slowness_ * solution.time_ms;
      }
      if (doubt / cost_ms > best_worth) best_worth = doubt / cost_ms, best = problem;
    }
    return best;
  }

  // Until something is known the device may be far slower than it seems, so the first problems are the smallest.
  void TrustEstimatesMore() { slowness_ = std::max(1.0, slowness_ / 2); }

 private:
  Learner learner_;
  std::string path_;
  std::optional<FindDb> records_;
  std::mt19937 random_{1};
  double slowness_ = 1024;
};

}  // namespace

absl::StatusOr<TuneTally> MeasureToLearn(Runner& runner, std::chrono::duration<double> budget, Choices& choices,
                                         const Notify& warn, const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const Environment environment = choices.options.environment.value_or(Environment());
  FP_ASSIGN_OR_RETURN(const std::string folder, MeasuredFolder(environment));
  const Ranker& running = runner.ranker();
  Options& options = choices.options;
  options.device = running.device().ExactName();
  options.catalog = runner.CatalogueOf(Convolution());
  options.miopen_version = running.miopen_version();
  options.miopen_build = running.miopen_build();
  options.use_databases = false;
  choices.version_is_given = true;

  std::string name = running.device().Name() + "-" + options.catalog + ".txt";
  std::ranges::replace(name, ':', '_');
  FP_ASSIGN_OR_RETURN(Learner learner, Learner::Create(options, nullptr, kMostPerAlgorithm));
  Student student(std::move(learner), folder + "/" + name);
  const TuneOptions tuning{.out = folder + "/" + name,
                           .rank = [&](const Problem& problem) { return student.Contenders(problem); },
                           .catalogue = [&](const Problem&) { return options.catalog; },
                           .warn = warn,
                           .provenance = {{options.catalog, options.catalog}, options.device, Completeness::kPartial},
                           .policy = kPolicy};
  RememberTunedFile(environment, tuning.out);

  TuneTally total;
  while (true) {
    const double spent = (std::chrono::steady_clock::now() - start) / budget;
    progress("measuring", std::min(spent, 1.0));
    student.CatchUp();
    const std::optional<Problem> problem = spent < 1 ? student.MostInstructive() : std::nullopt;
    if (!problem) return total;
    FP_ASSIGN_OR_RETURN(const TuneTally tally, Tune(runner.backend(), std::array{*problem}, tuning));
    total.tuned += tally.tuned;
    total.measured += tally.measured;
    student.TrustEstimatesMore();
  }
}

}  // namespace firstpick::workflows
