#include "engine/base/testing.h"
#include "engine/io/file.h"
#include "workflows/answers.h"
#include "workflows/inventory.h"
#include "workflows/measured_file.h"
#include "workflows/run.h"
#include "workflows/tune.h"

namespace firstpick::workflows {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::string_view kLayerKey = "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F";
constexpr Gemm kSmallGemm = {.m = 4, .n = 4, .k = 4};

class WorkflowTest : public ::testing::Test {
 protected:
  static Runner OnCpu() { return Unwrap(Runner::Create({.name = "cpu", .plugin_path = {"backends/cpu"}})); }

  ScratchFolder folder_;
  std::vector<std::string> notes_;
  Notify notify_ = [this](std::string_view note) { notes_.emplace_back(note); };
};

TEST_F(WorkflowTest, AShorterListIsNoSurer) {
  const Ranker ranker = Unwrap(OpenRankerForBatch({}, "lists/gfx942130.txt", notify_));
  EXPECT_EQ(ranker.device().Name(), "gfx942:304");
  const Problem problem = Unwrap(ParseKey(kLayerKey));
  const Answer all = Unwrap(Answerer(ranker, {}, false).Rank(problem));
  const Answer first = Unwrap(Answerer(ranker, {.max_solutions = 1}, false).Rank(problem));
  EXPECT_THAT(first.ranking, ElementsAre(all.ranking.front()));
  EXPECT_LT(all.confidence, 1);
  EXPECT_EQ(first.confidence, all.confidence);
  EXPECT_LT(Unwrap(Answerer(ranker, {}, true).Rank(problem)).ranking.size(), all.ranking.size());
  EXPECT_EQ(Unwrap(Explain(ranker, problem, {})).explanation.ranking, all.ranking);
}

TEST_F(WorkflowTest, AnEmptyAnswerHasAReason) {
  const Ranker ranker = Unwrap(OpenRanker({.device = "mi300x", .catalog = "miopen"}, notify_));
  const Answerer answerer(ranker, {.measured_only = true}, false);
  EXPECT_THAT(answerer.WhyEmpty(kSmallGemm), HasSubstr("no solver for a GEMM"));
  EXPECT_THAT(answerer.WhyEmpty(Unwrap(ParseKey(kLayerKey))), HasSubstr("the limits remove"));
  EXPECT_THAT(ErrorOf(CheckLimits({.excluded = {"GemmFwdRset"}}, ranker)), HasSubstr("did you mean 'GemmFwdRest'"));
}

TEST_F(WorkflowTest, AFileIsOfTheDeviceInItsNameAndOfItsVersionUnlessAnotherIsChosen) {
  const std::string record = std::string(kLayerKey) + "=GemmFwdRest:1,3612672,miopenConvolutionFwdAlgoGEMM\n";
  const std::string path = folder_.Write("gfx90a68.HIP.3_4_0_.ufdb.txt", record);
  const MeasuredFile named = Unwrap(OpenMeasuredFile(path, {}, notify_));
  EXPECT_EQ(named.device.Name(), "gfx90a:104");
  EXPECT_EQ(named.options.miopen_version, (Version{3, 4}));
  const Choices choices{{.device = "mi210", .miopen_version = {3, 2}}, {}, true};
  const MeasuredFile chosen = Unwrap(OpenMeasuredFile(path, choices, notify_));
  EXPECT_THAT(ErrorOf(OpenMeasuredFile(path, {{.device = "mi300x"}}, notify_)), HasSubstr("is named for gfx90a:104"));
  EXPECT_EQ(chosen.options.miopen_version, (Version{3, 2}));
  EXPECT_THAT(notes_, IsEmpty());

  Unwrap(OpenMeasuredFile(folder_.Write("gfx90a68.txt", record + "torn\n"), {}, notify_));
  EXPECT_THAT(notes_, ElementsAre(HasSubstr("taking it for MIOpen"), HasSubstr("line 2")));
}

TEST_F(WorkflowTest, TheInventoryNarrowsToWhatIsChosen) {
  const std::vector<KnownDevice> known = Unwrap(ListDevices({})).known;
  const auto model_of = [&](std::string_view name) {
    return std::ranges::find(known, name, [](const KnownDevice& each) { return each.device.product; })->model;
  };
  EXPECT_EQ(model_of("mi300x"), "gfx942:304");
  const SolverList all = Unwrap(ListSolvers({}, {}));
  EXPECT_EQ(all.catalog, "miopen");
  EXPECT_LT(Unwrap(ListSolvers({{.miopen_version = {3, 0}}, {}, true}, {})).solvers.size(), all.solvers.size());
  const SolverList native = Unwrap(ListSolvers({{.device = "cpu"}}, {"backends/cpu"}));
  EXPECT_EQ(native.catalog, "native");
  EXPECT_THAT(native.solvers.front().runs_on, Contains("cpu"));
}

TEST_F(WorkflowTest, RunVerifiesAndTimesTheNamedSolver) {
  Runner runner = OnCpu();
  const RunOutcome outcome =
      Unwrap(RunProblem(runner, kSmallGemm, {.solver = "GemmGeneral", .verify = true, .repeats = 2}));
  EXPECT_EQ(outcome.solution.solver->name, "GemmGeneral");
  EXPECT_EQ(outcome.verification.value().compared, 16);
  EXPECT_EQ(outcome.timing.repeats, 2);
}

TEST_F(WorkflowTest, ShardsTuneEachGoodLineOnce) {
  const Batch batch =
      Unwrap(ReadBatch(folder_.Write("list", "gemm -m 2 -n 2 -k 2\nbad\ngemm -m 3 -n 2 -k 2\n"), notify_, notify_));
  EXPECT_THAT(notes_, ElementsAre(HasSubstr("list:2: ")));
  Runner runner = OnCpu();
  TuneRequest request{.tuning = {.out = folder_.path() + "/out.txt", .rank = {}, .budget_ms = 0}};
  for (const int64_t index : {1, 2}) {
    request.shard = Shard{index, 2};
    double done = 0;
    const TuneResult result = Unwrap(TuneBatch(runner, batch, request, [&](auto, double now) { done = now; }));
    EXPECT_EQ(result.tally.tuned, 1);
    EXPECT_EQ(done, 1);
  }
  EXPECT_EQ(Unwrap(FindDb::Load(request.tuning.out)).size(), 2);
  EXPECT_EQ(Unwrap(FindDb::Load(request.tuning.out)).provenance().records, Completeness::kComplete);
}

TEST_F(WorkflowTest, TuningReplacesAPredictionAndSaysWhatItMeasured) {
  const std::string predicted = FormatKey(kSmallGemm) + "=GemmGeneral:777,0,GEMM\n";
  const std::string path = folder_.Write("exported.txt", predicted);
  folder_.Write("exported.txt.predicted", "firstpick-predictions 1\n" + predicted);
  Runner runner = OnCpu();
  const TuneRequest request{.tuning = {.out = path, .rank = {}, .budget_ms = 0}, .shortlist = true};
  EXPECT_EQ(Unwrap(TuneBatch(runner, {{kSmallGemm}}, request, [](auto, double) {})).tally.tuned, 1);
  const std::string text = Unwrap(ReadFile(path, 1 << 20));
  EXPECT_EQ(std::ranges::count(text, '\n'), 1);
  EXPECT_THAT(text, Not(HasSubstr(":777,")));
  const Provenance provenance = Unwrap(FindDb::Load(path)).provenance();
  EXPECT_EQ(provenance.catalogue(Operation::kGemm), "native");
  EXPECT_EQ(provenance.device, runner.ranker().device().ExactName());
  EXPECT_EQ(provenance.records, Completeness::kPartial);
}

TEST(Tuning, ASlowSolverIsJudgedAgainstTheFastestSoFarAndNotTheFirst) {
  const Solver solver;
  const auto cost = [&](double last_ms) {
    return ExpectedTuningMs({{&solver, 100}, {&solver, 1}, {&solver, last_ms}}, {});
  };
  EXPECT_EQ(cost(200), cost(300));
  EXPECT_GT(cost(40), cost(200));
}

}  // namespace
}  // namespace firstpick::workflows
