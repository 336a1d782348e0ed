#include "engine/rank/rank_engine.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/device/device_table.h"
#include "engine/rank/confidence.h"
#include "engine/rank/fakes.h"
#include "engine/rank/nearest_measured.h"

namespace firstpick {
namespace {

using ::testing::ElementsAre;

RankEngine Engine(const std::vector<FakeSolver>& solvers, std::vector<Database> databases = {}, size_t cache = 0) {
  Layers layers = FakeLayers(solvers);
  layers.databases = std::move(databases);
  return {std::move(layers), cache};
}

Database User(const std::vector<std::string>& entries) { return FakeDatabase(Source::kUserDb, FakeRecord(entries)); }
Database System(const std::vector<std::string>& entries) {
  return FakeDatabase(Source::kSystemDb, FakeRecord(entries));
}

// "NAME TIME SOURCE" for each solution. Explain must give the same list.
std::vector<std::string> List(const RankEngine& engine, const Limits& limits = {}) {
  const Ranking ranking = Unwrap(engine.Rank(FakeProblem(), limits));
  EXPECT_TRUE(ranking == Unwrap(engine.Explain(FakeProblem(), limits)).ranking);
  std::vector<std::string> list;
  for (const Solution& s : ranking)
    list.push_back(absl::StrFormat("%s %.3g %s", s.solver->name, s.time_ms, NameOf(s.source)));
  return list;
}

SolverTrace TraceOf(const RankEngine& engine, std::string_view name, const Limits& limits = {}) {
  const std::vector<SolverTrace> traces = Unwrap(engine.Explain(FakeProblem(), limits)).solvers;
  return *std::ranges::find(traces, name, [](const SolverTrace& trace) { return trace.solver->name; });
}

TEST(Merge, EachSolverTakesItsMostTrustedTime) {
  const RankEngine engine = Engine({{"A", 50, 40}, {"B", 50, 40}, {"C", 50, 40}, {"D", 50}},
                                   {User({"A:3,0"}), System({"A:1,0", "OldB:2,0", "Unknown:1,0"})});
  EXPECT_THAT(List(engine), ElementsAre("B 2 system-db", "A 3 user-db", "C 40 model", "D 50 rule"));
  EXPECT_EQ(TraceOf(engine, "A").measurements.at(1).use, Measurement::Use::kOverridden);
}

TEST(Merge, ALongListIsInOrderOfTimeThenNameHoweverItsTimesCrowd) {
  for (const double step : {1.0, 1.000001, 1.01, 1.5}) {
    std::vector<FakeSolver> solvers;
    for (int i = 0; i < 300; ++i)
      solvers.push_back({absl::StrFormat("S%03d", i * 7 % 300), std::pow(step, i * 37 % 101)});
    const RankEngine engine = Engine(solvers);
    const Ranking ranking = Unwrap(engine.Rank(FakeProblem()));
    std::ranges::sort(solvers, {}, [](const FakeSolver& s) { return std::tie(s.rule_ms, s.name); });
    ASSERT_EQ(ranking.size(), solvers.size());
    for (size_t i = 0; i < solvers.size(); ++i) ASSERT_EQ(ranking[i].solver->name, solvers[i].name) << step;
  }
}

TEST(Merge, RulesVetoARecord) {
  const RankEngine engine = Engine({{.name = "A", .applies = false}, {"B"}}, {User({"A:1,0", "B:2,0"})});
  EXPECT_THAT(List(engine), ElementsAre("B 2 user-db"));
  const SolverTrace vetoed = TraceOf(engine, "A");
  EXPECT_EQ(vetoed.rejection.value().clause, "never");
  EXPECT_EQ(vetoed.measurements.at(0).use, Measurement::Use::kVetoed);
}

TEST(Merge, ImpossibleTimesGiveWayToTheNextLayer) {
  for (const std::string time : {"0", "-1", "nan", "inf", "0.02"}) {
    const RankEngine engine = Engine({{"A", 9, 5}}, {User({"A:" + time + ",0"})});
    EXPECT_THAT(List(engine), ElementsAre("A 5 model")) << time;
    EXPECT_EQ(TraceOf(engine, "A").measurements.at(0).use, Measurement::Use::kImpossible);
  }
  EXPECT_THAT(List(Engine({{"A"}}, {User({"A:0,0"}), System({"A:0.03,0"})})), ElementsAre("A 0.03 system-db"));
}

TEST(Merge, NoEstimateBeatsThePeak) {
  EXPECT_THAT(List(Engine({{"A", 1e-9}, {"B", 1, 1e-9}})), ElementsAre("B 0.0226 model", "A 0.0226 rule"));
}

TEST(Merge, AnOmittedSolverLeadsOnlyWhenSurelyFasterAndKeepsItsEstimate) {
  const RankEngine engine =
      Engine({{"Measured"}, {"Sure", 1, 4.9}, {"Unsure", 1, 9}, {"Likelier", 1, 5.1}, {"Guess", 9.5}},
             {System({"Measured:10,0"})});
  EXPECT_THAT(List(engine), ElementsAre("Sure 4.9 model", "Measured 10 system-db", "Likelier 5.1 model",
                                        "Unsure 9 model", "Guess 9.5 rule"));
  EXPECT_EQ(TraceOf(engine, "Unsure").held_behind->name, "Measured");
  EXPECT_EQ(TraceOf(engine, "Sure").held_behind, nullptr);
  EXPECT_THAT(List(Engine({{"Measured"}, {"Guess", 0.1}}, {System({"Measured:10,0"})})),
              ElementsAre("Measured 10 system-db", "Guess 0.1 rule"));
}

TEST(Merge, WorkspaceComesFromTheFormulaWhereThereIsOne) {
  const std::vector<FakeSolver> solvers = {{"A", 1, 0, 4096}, {"B", 1, 0, kWorkspaceFromRecord}};
  const RankEngine engine = Engine(solvers, {User({"A:1,3968", "B:2,77"})});
  EXPECT_EQ(TraceOf(engine, "A").solution.value().workspace_bytes, 4096);
  EXPECT_EQ(TraceOf(engine, "B").solution.value().workspace_bytes, 77);
  EXPECT_THAT(List(Engine(solvers)), ElementsAre("A 1 rule"));
  EXPECT_EQ(TraceOf(Engine(solvers), "B").rejection.value().clause, "workspace");
}

TEST(Merge, ASiblingsTimesAreScaledAndMarked) {
  Database sibling = System({"A:8,0"});
  sibling.measured_on = Unwrap(Unwrap(DeviceTable::BuiltIn()).Find("gfx942:76"));
  const RankEngine engine = Engine({{"A"}}, {sibling});
  const Solution solution = Unwrap(engine.Rank(FakeProblem())).front();
  EXPECT_NEAR(solution.time_ms, 2.3, 0.1);  // a quarter, but for the launch
  EXPECT_LT(solution.time_low_ms, solution.time_high_ms);
  EXPECT_EQ(solution.borrowed_from, "gfx942:76");
}

TEST(Merge, TiesGoByWorkspaceThenName) {
  EXPECT_THAT(List(Engine({{"A", 1, 0, 8}, {"C"}, {"B"}})), ElementsAre("B 1 rule", "C 1 rule", "A 1 rule"));
}

TEST(Merge, AnInvalidProblemIsAnError) {
  EXPECT_EQ(ErrorOf(Engine({{"A"}}).Rank(FakeProblem(0))), "the batch size must be at least 1, not 0");
  EXPECT_FALSE(Engine({{"A"}}).Explain(FakeProblem(0)).ok());
}

const std::vector<FakeSolver>& Varied() {
  static const std::vector<FakeSolver> solvers = {{.name = "Big", .rule_ms = 1, .workspace_bytes = 100},
                                                  {.name = "Racy", .rule_ms = 2, .deterministic = false},
                                                  {.name = "Static", .rule_ms = 3, .needs_compile = true},
                                                  {.name = "Plain", .rule_ms = 4}};
  return solvers;
}

TEST(Limits, EachRemovesItsOwn) {
  const RankEngine engine = Engine(Varied(), {}, 16);
  EXPECT_EQ(List(engine, {.max_workspace_bytes = 100}).size(), 4);
  EXPECT_THAT(List(engine, {.max_workspace_bytes = 99, .max_solutions = 2}),
              ElementsAre("Racy 2 rule", "Static 3 rule"));
  EXPECT_THAT(List(engine, {.deterministic = true, .no_compile = true}), ElementsAre("Big 1 rule", "Plain 4 rule"));
  EXPECT_THAT(List(engine, {.excluded = {"Big", "OldRacy", "Plain"}}), ElementsAre("Static 3 rule"));
  EXPECT_THAT(List(engine, {.measured_only = true}), ElementsAre());
  EXPECT_EQ(List(engine).size(), 4);  // the cache kept the whole list
}

TEST(Limits, TheExplanationShowsWhatEachCost) {
  const RankEngine engine = Engine(Varied());
  const Limits limits{.max_workspace_bytes = 0, .no_compile = true};
  const Explanation explanation = Unwrap(engine.Explain(FakeProblem(), limits));
  ASSERT_EQ(explanation.costs.size(), 2);
  EXPECT_EQ(explanation.costs[0].pick_without.value().solver->name, "Big");
  EXPECT_EQ(explanation.costs[1].limit, Limit::kNoCompile);
  EXPECT_FALSE(explanation.costs[1].pick_without.has_value());
  EXPECT_THAT(TraceOf(engine, "Big", limits).removed_by, ElementsAre(Limit::kMaxWorkspace));
  EXPECT_EQ(TraceOf(engine, "Plain", limits).rank, 2);
}

TEST(Cache, IsBoundedAndKeepsTheNewest) {
  for (const size_t capacity : {size_t{0}, size_t{5}, size_t{300}}) {
    RankingCache cache(capacity);
    for (int batch = 1; batch <= 2000; ++batch) cache.Store(FakeProblem(batch), Ranking(1));
    Ranking found;
    EXPECT_EQ(cache.size(), capacity);
    EXPECT_FALSE(cache.Find(FakeProblem(1), found));
    EXPECT_EQ(cache.Find(FakeProblem(2000), found), capacity > 0);
  }
}

TEST(Cache, TellsApartProblemsOfOneHash) {
  // The hash adds the three numbers of an extent, each shifted by 21 bits.
  auto one = std::get<Convolution>(FakeProblem());
  Convolution twin = one;
  one.stride = {0, 1, 0};
  twin.stride = {0, 0, 1 << 21};
  ASSERT_EQ(Hash(twin), Hash(one));
  RankingCache cache(8);
  cache.Store(one, Ranking(1));
  Ranking found;
  EXPECT_FALSE(cache.Find(twin, found));
}

TEST(Cache, ManyThreadsGetTheRightAnswersWhileItEvicts) {
  const RankEngine engine = Engine(Varied(), {}, 32);
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 5000; ++i) {
        const int batch = 1 + i * i % 97;
        const Ranking ranking = Unwrap(engine.Rank(FakeProblem(batch)));
        wrong += ranking.size() != 4 || ranking.back().time_ms != 4 * batch ? 1 : 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

double ConfidenceOf(const RankEngine& engine) { return PickConfidence(Unwrap(engine.Rank(FakeProblem()))); }

TEST(Confidence, GrowsWithTheLeadAndIsWholeOnlyWithoutDoubt) {
  const double tied = ConfidenceOf(Engine({{"A", 1, 10}, {"B", 1, 10}}));
  EXPECT_NEAR(tied, 0.53, 0.01);
  EXPECT_LT(ConfidenceOf(Engine({{"A", 1, 10}, {"B", 1, 10}, {"C", 1, 10}})), tied);
  // A lead of the two intervals' joint width is at the 90th percentile.
  EXPECT_NEAR(ConfidenceOf(Engine({{"A", 1, 10}, {"B", 1, 10 * std::pow(2, std::sqrt(2)) / kNearBest}})), 0.9, 0.001);
  EXPECT_EQ(ConfidenceOf(Engine({{"A", 1, 10}})), 1);
  EXPECT_EQ(ConfidenceOf(Engine({{"A"}, {"B"}}, {User({"A:10,0", "B:10,0"})})), 1);
  EXPECT_LT(ConfidenceOf(Engine({{"A"}, {"B", 1, 9}}, {User({"A:10,0"})})), 0.7);
  EXPECT_EQ(PickConfidence({}), 0);
}

TEST(Confidence, TwoBorrowedTimesAreWrongTogether) {
  Ranking ranking = {{nullptr, 10, 5, 20, 0, Source::kModel}, {nullptr, 20, 10, 40, 0, Source::kModel}};
  const double apart = PickConfidence(ranking);
  ranking[0].borrowing = Borrowing::kOtherArchitecture;
  EXPECT_EQ(PickConfidence(ranking), apart);
  ranking[1].borrowing = Borrowing::kOtherArchitecture;
  EXPECT_GT(PickConfidence(ranking), apart + 0.05);

  Ranking narrow = {{nullptr, 10, 9, 11, 0, Source::kModel}, {nullptr, 11, 10, 12, 0, Source::kModel}};
  const double own = PickConfidence(narrow);
  narrow[0].borrowing = narrow[1].borrowing = Borrowing::kOtherPart;
  EXPECT_EQ(PickConfidence(narrow), own);
}

TEST(Confidence, FollowsTheLimitsButNotTheLengthOfTheList) {
  const RankEngine engine = Engine({{"A", 1, 10}, {"B", 1, 11}});
  EXPECT_EQ(Unwrap(engine.Explain(FakeProblem(), {.max_solutions = 1})).pick_confidence, ConfidenceOf(engine));
  EXPECT_EQ(Unwrap(engine.Explain(FakeProblem(), {.excluded = {"B"}})).pick_confidence, 1);
}

TEST(Shortlist, KeepsTheRivalsThatCouldWin) {
  const auto names = [](const RankEngine& engine) {
    std::string joined;
    for (const Solution& solution : Shortlist(Unwrap(engine.Rank(FakeProblem())))) joined += solution.solver->name;
    return joined;
  };
  EXPECT_EQ(names(Engine({{"A", 1, 10}, {"B", 1, 15}, {"C", 1, 100}})), "AB");
  EXPECT_EQ(names(Engine({{"A", 1, 10}, {"B", 1, 25}, {"C", 26}})), "AC");  // a rule's estimate is less sure
  EXPECT_EQ(names(Engine({{"A", 1, 10}, {"C", 40}})), "A");                 // it promises 5%, but would seldom win
  EXPECT_EQ(names(Engine({{"A"}, {"B"}, {"C", 1, 12}}, {User({"A:10,0", "B:10.1,0"})})), "AC");
  EXPECT_EQ(names(Engine({{.name = "A", .applies = false}})), "");
}

TEST(NearestMeasured, GivesOtherProblemsByDistanceWithTheirPossibleTimes) {
  const RankEngine engine = Engine(
      {{"A"}, {"B"}},
      {FakeDatabase(Source::kUserDb, FakeRecord({"A:500,0"}, 64) + FakeRecord({"A:8,0"}, 4) + FakeRecord({"A:0,0"}, 5) +
                                         FakeRecord({"A:90,0", "B:80,0", "Unknown:70,0"}, 8)),
       FakeDatabase(Source::kSystemDb, FakeRecord({"A:99,0"}, 8) + FakeRecord({"A:3,0", "B:0,0"}, 1))});
  const std::vector<MeasuredProblem> nearest =
      NearestMeasured(FakeProblem(4), engine.databases(), engine.solvers(), engine.device(), 2);
  ASSERT_EQ(nearest.size(), 2);
  EXPECT_TRUE(nearest[0].problem == FakeProblem(8));
  EXPECT_EQ(std::tuple(nearest[0].distance, nearest[0].line, nearest[0].source), std::tuple(1.0, 4, Source::kUserDb));
  ASSERT_EQ(nearest[0].timings.size(), 2);
  EXPECT_EQ(nearest[0].timings[0].solver->name, "B");
  EXPECT_EQ(std::tuple(nearest[1].distance, nearest[1].timings.size()), std::tuple(2.0, size_t{1}));

  auto backward = std::get<Convolution>(FakeProblem(4));
  backward.direction = Direction::kBackwardData;
  EXPECT_TRUE(NearestMeasured(backward, engine.databases(), engine.solvers(), engine.device(), 2).empty());
}

}  // namespace
}  // namespace firstpick
