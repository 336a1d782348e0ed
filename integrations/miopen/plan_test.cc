#include "integrations/miopen/plan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <thread>

#include "engine/device/device_table.h"
#include "engine/miopen/key.h"

namespace firstpick::exec {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Names = std::vector<std::string>;

constexpr const char* kNaive = "ConvDirectNaiveConvFwd";

// What is predicted of a solver, and how the library behaves for it.
struct Fake {
  std::string name;
  double predicted_ms = 1;  // give or take a factor of `spread`
  double true_ms = 1;
  int64_t workspace_bytes = 0;
  bool needs_compile = false;
  bool applies = true;
  bool cheap_to_ask = true;
  bool compiles = true;
  bool runs = true;
  double spread = 2;
  Source source = Source::kModel;
  Algorithm algorithm = Algorithm::kDirect;
};

class PlanTest : public testing::Test, public Library {
 public:
  Verdict Ask(const Solver& solver, int64_t& workspace_bytes) override {
    workspace_bytes = FakeOf(solver).workspace_bytes;
    if (!FakeOf(solver).cheap_to_ask && inquiries_ == 0) return Verdict::kUndecided;
    return FakeOf(solver).applies ? Verdict::kApplies : Verdict::kRefused;
  }
  void AskThoroughly(const Ranking&) override { ++inquiries_; }
  bool Compile(const Solver& solver) override {
    compiled_.push_back(solver.name);
    return FakeOf(solver).compiles;
  }
  bool Run(const Solver& solver) override {
    EXPECT_TRUE(FakeOf(solver).applies) << solver.name;
    last_run_ = solver.name;
    return FakeOf(solver).compiles && FakeOf(solver).runs;
  }
  std::optional<double> Time(const Solver& solver) override {
    if (timed_.empty() || timed_.back() != solver.name) timed_.push_back(solver.name);
    return FakeOf(solver).true_ms;
  }

 protected:
  PlanTest() {
    std::filesystem::remove_all(folder_);
    StartProcess();
  }

  void StartProcess() {
    memory_.emplace(device_, Memory::Options{folder_, "3_4_0", [](const std::string&) {}, &files_});
    timed_.clear();
    compiled_.clear();
  }

  void Have(std::vector<Fake> fakes) {
    fakes_ = std::move(fakes);
    ranking_.clear();
    for (const Fake& fake : fakes_) {
      Solver& solver = solvers_.emplace_back();
      solver.name = fake.name;
      solver.id = std::ssize(ranking_);
      solver.algorithm = fake.algorithm;
      solver.needs_compile = fake.needs_compile;
      const double ms = fake.predicted_ms;
      ranking_.push_back({&solver, ms, ms / fake.spread, ms * fake.spread, 0, fake.source});
    }
  }

  static Problem ProblemOf(int batch) {
    return *ParseKey("64-56-56-3x3-64-56-56-" + std::to_string(batch) + "-1x1-1x1-1x1-0-NCHW-FP16-F");
  }
  Plan MakePlan(int batch = 1) { return {ProblemOf(batch), ranking_, device_, *memory_, *this}; }
  std::string Pick(Search search, int64_t workspace_bytes = Plan::kAnyWorkspace, int batch = 1) {
    const Ranking found = MakePlan(batch).Find(*this, workspace_bytes, search);
    return found.empty() ? "" : found.front().solver->name;
  }
  const Fake& FakeOf(const Solver& solver) const { return fakes_[static_cast<size_t>(solver.id)]; }

  const std::string folder_ = testing::TempDir() + "/measured";
  const Device device_ = *DeviceTable::BuiltIn()->Find("mi300x");
  std::mutex files_;
  std::optional<Memory> memory_;
  std::vector<Fake> fakes_;
  std::deque<Solver> solvers_;
  Ranking ranking_;
  int inquiries_ = 0;
  Names compiled_, timed_;
  std::string last_run_;
};

TEST_F(PlanTest, PredictsWithoutTimingAndCompilesOnlyThePick) {
  Have({{"A", 1, 5}, {"B", 1.1, 1}});
  EXPECT_EQ(Pick(Search::kNone), "A");
  EXPECT_THAT(timed_, IsEmpty());
  EXPECT_THAT(compiled_, ElementsAre("A"));
}

TEST_F(PlanTest, TheLibraryDecidesWhatAppliesAndItsWorkspace) {
  Have({{.name = "Refused", .applies = false}, {"Hungry", 2, 2, 4096}, {"Modest", 3}});
  EXPECT_EQ(Pick(Search::kNone, 4096), "Hungry");
  EXPECT_EQ(Pick(Search::kNone, 4095), "Modest");
  EXPECT_EQ(MakePlan().WorkspaceToFind(*this, Search::kNone), 4096);
}

TEST_F(PlanTest, AsksThoroughlyOnlyAboutASolverThatItWouldUse) {
  Have({{"A"}, {.name = "Far", .predicted_ms = 100, .cheap_to_ask = false}});
  EXPECT_EQ(Pick(Search::kNarrow), "A");
  EXPECT_EQ(MakePlan().List(*this).size(), 1);
  EXPECT_EQ(inquiries_, 0);

  Have({{.name = "Refused", .applies = false, .cheap_to_ask = false}, {.name = "B", .cheap_to_ask = false}});
  EXPECT_EQ(Pick(Search::kNone), "B");
  EXPECT_EQ(inquiries_, 1);
}

TEST_F(PlanTest, AvoidsACompilationThatGainsLittle) {
  Have({{.name = "Static", .needs_compile = true}, {"Near", 1.2}});
  EXPECT_EQ(Pick(Search::kNone), "Near");
  Have({{.name = "Static", .needs_compile = true}, {"Far", 1.3}});
  EXPECT_EQ(Pick(Search::kNone), "Static");
}

TEST_F(PlanTest, TimesTheShortlistOnceForAllProcesses) {
  Have({{"A", 1, 5}, {"B", 1.1, 2}, {kNaive, 1.2, 0.1}, {"Far", 100, 0.1}});
  EXPECT_EQ(Pick(Search::kNarrow), "B");
  EXPECT_THAT(timed_, ElementsAre("A", "B"));
  StartProcess();
  EXPECT_EQ(Pick(Search::kNarrow), "B");
  EXPECT_EQ(Pick(Search::kNone), "B");
  EXPECT_THAT(timed_, IsEmpty());
}

TEST_F(PlanTest, TimesNothingWhenConfidentOrRecorded) {
  Have({{.name = "A", .spread = 1.1}, {.name = "B", .predicted_ms = 1.5, .spread = 1.1}});
  EXPECT_EQ(Pick(Search::kWide), "A");
  Have({{.name = "Recorded", .spread = 1, .source = Source::kSystemDb}, {"B", 1.01}});
  EXPECT_EQ(Pick(Search::kWide), "Recorded");
  EXPECT_THAT(timed_, IsEmpty());
}

TEST_F(PlanTest, OnlyAWideSearchCompilesARivalForTheOneProblem) {
  Have({{"A", 1, 5}, {"Static", 1.1, 1, 0, true}});
  EXPECT_EQ(Pick(Search::kNarrow), "A");
  EXPECT_EQ(Pick(Search::kWide), "Static");
}

TEST_F(PlanTest, TimesIm2colOnlyIfThePickDisappoints) {
  Have({{"A", 1, 1}, {.name = "Gemm", .predicted_ms = 1.1, .workspace_bytes = 64, .algorithm = Algorithm::kGemm}});
  EXPECT_EQ(Pick(Search::kNarrow), "A");
  EXPECT_THAT(timed_, ElementsAre("A"));
  fakes_[0].true_ms = 5;
  EXPECT_EQ(Pick(Search::kNarrow, Plan::kAnyWorkspace, 2), "Gemm");
}

TEST_F(PlanTest, TimesUnderALimitDoNotHideTheUnlimitedPick) {
  Have({{"Hungry", 1, 1, 4096}, {"B", 5, 5}, {"C", 5.1, 4}});
  EXPECT_EQ(Pick(Search::kNarrow, 0), "C");
  EXPECT_EQ(Pick(Search::kNone), "Hungry");
}

TEST_F(PlanTest, AFailedPickGivesWayAndIsRememberedForADay) {
  Have({{.name = "Broken", .compiles = false}, {"B", 9}, {kNaive, 99}});
  EXPECT_EQ(Pick(Search::kNone), "B");
  EXPECT_EQ(Pick(Search::kNone, Plan::kAnyWorkspace, 2), "B");
  EXPECT_THAT(compiled_, ElementsAre("Broken", "B", "B"));
  StartProcess();
  EXPECT_EQ(Pick(Search::kNone), "B");
  EXPECT_EQ(Pick(Search::kNone, Plan::kAnyWorkspace, 2), "B");
  EXPECT_THAT(compiled_, ElementsAre("B", "B"));

  std::ofstream(folder_ + "/gfx942130.HIP.3_4_0_firstpick.failed") << "1000 Broken " << FormatKey(ProblemOf(1)) << '\n';
  fakes_[0].compiles = true;
  StartProcess();
  EXPECT_EQ(Pick(Search::kNone), "Broken");
}

TEST_F(PlanTest, ARunThatFailsGoesToTheNextThatFits) {
  Have({{.name = "Broken", .runs = false},
        {"Hungry", 2, 2, 4096},
        {.name = "C", .predicted_ms = 3, .algorithm = Algorithm::kWinograd},
        {kNaive, 99}});
  EXPECT_TRUE(MakePlan().Run(*this, Algorithm::kDirect, 0));
  EXPECT_EQ(last_run_, "C");
}

TEST_F(PlanTest, RunsTheAlgorithmThatTheCallerNames) {
  Have({{"A"}, {.name = "Gemm", .predicted_ms = 9, .algorithm = Algorithm::kGemm}});
  EXPECT_TRUE(MakePlan().Run(*this, Algorithm::kGemm, 0));
  EXPECT_EQ(last_run_, "Gemm");
}

TEST_F(PlanTest, NoSolverIsBlamedWhenAllFail) {
  Have({{.name = "A", .runs = false}, {.name = "B", .runs = false}});
  Plan plan = MakePlan();
  EXPECT_FALSE(plan.Run(*this, std::nullopt, 0));
  plan.ForgetFailures();
  fakes_[0].runs = fakes_[1].runs = true;
  EXPECT_TRUE(plan.Run(*this, std::nullopt, 0));
  EXPECT_EQ(last_run_, "A");
  EXPECT_FALSE(std::filesystem::exists(folder_));
}

TEST_F(PlanTest, ListsAtMostTenAndKeepsTheNaiveSolver) {
  std::vector<Fake> fakes(12, {"A"});
  fakes.push_back({kNaive, 99});
  Have(fakes);
  Plan plan = MakePlan();
  EXPECT_EQ(plan.List(*this).size(), 10);
  EXPECT_EQ(plan.List(*this).back().solver->name, kNaive);
}

TEST_F(PlanTest, ALongListOfSearchesIsCutToTheLatest) {
  memory_->KeepSearch(ProblemOf(1), false);
  const std::filesystem::path list = std::filesystem::directory_iterator(folder_)->path();
  {
    std::ofstream out(list, std::ios::app);
    for (size_t i = 0; i < Memory::kMostSearches; ++i) out << i << '\n';
  }
  memory_->KeepSearch(ProblemOf(2), false);
  const uintmax_t bytes = std::filesystem::file_size(list);
  for (int start = 0; start < 2; ++start) {
    StartProcess();
    EXPECT_FALSE(memory_->WasSearched(ProblemOf(1), false));
    EXPECT_TRUE(memory_->WasSearched(ProblemOf(2), false));
  }
  EXPECT_LT(std::filesystem::file_size(list), bytes * 6 / 10);
}

TEST_F(PlanTest, ThreadsThatKeepTimesLoseNone) {
  Have({{"A"}});
  std::vector<std::thread> threads;
  for (int batch = 1; batch <= 4; ++batch) {
    threads.emplace_back([this, batch] { memory_->KeepMeasurements(ProblemOf(batch), ranking_); });
  }
  for (std::thread& thread : threads) thread.join();
  StartProcess();
  for (int batch = 1; batch <= 4; ++batch) EXPECT_EQ(memory_->Measured(ProblemOf(batch), solvers_[0]), 1);
}

}  // namespace
}  // namespace firstpick::exec
