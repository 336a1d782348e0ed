// Loading, verification, first use, tuning and MIOpen, through a plugin whose solvers have known faults.
#include <dlfcn.h>

#include <chrono>
#include <deque>
#include <filesystem>
#include <thread>

#include "backends/loader/loader.h"
#include "engine/base/testing.h"
#include "engine/db/find_db.h"
#include "engine/io/file.h"
#include "engine/miopen/driver_command.h"
#include "engine/miopen/key.h"
#include "engine/run/tune.h"

namespace firstpick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Gemm kSmall = {.m = 5, .n = 7, .k = 9};

std::string Built(const std::string& name) { return Unwrap(ReadFile("backends/testing/" + name, 1 << 26)); }

class PluginTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Backend>> Open(int ordinal = 0) const {
    return OpenBackend({.name = "hip", .plugin_path = {folder_.path()}, .ordinal = ordinal});
  }

  ScratchFolder folder_;
};

TEST_F(PluginTest, MissingPluginIsUnavailableAndUnknownBackendIsBadInput) {
  EXPECT_TRUE(absl::IsUnavailable(Open().status()));
  EXPECT_THAT(ErrorOf(Open()), HasSubstr("backend hip is unavailable: no libfirstpick_hip.so in " + folder_.path()));
  const absl::Status unknown = OpenBackend({.name = "hipp"}).status();
  EXPECT_TRUE(absl::IsInvalidArgument(unknown));
  EXPECT_THAT(ErrorOf(unknown), HasSubstr("did you mean 'hip'"));
}

TEST_F(PluginTest, UnfitPluginsAreTurnedAway) {
  const std::string good = Built("libfirstpick_faulty.so");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {Built("libolder.so"), "is older than this program"}, {Built("libnewer.so"), "is newer than this program"},
      {Built("libempty.so"), "its table lacks functions"},  {Built("libMIOpen.so.1"), "is not a firstpick plugin"},
      {good.substr(0, good.size() / 3), "cut short"},       {"", "cut short"},
      {std::string(4096, 'x'), "invalid ELF header"}};
  int index = 0;
  for (const auto& [contents, message] : cases) {
    const std::string place = std::to_string(index++);
    folder_.Write(place + "/libfirstpick_hip.so", contents);
    const absl::Status status = OpenBackend({.name = "hip", .plugin_path = {folder_.path() + "/" + place}}).status();
    EXPECT_TRUE(absl::IsUnavailable(status)) << message;
    EXPECT_THAT(ErrorOf(status), HasSubstr(message));
  }
}

TEST_F(PluginTest, PluginOfTheArchitectureWins) {
  const std::string plugin = Built("libfirstpick_faulty.so");
  folder_.Write("libfirstpick_hip.gfx90a.so", plugin);
  EXPECT_THAT(ErrorOf(Open()), HasSubstr("is not for this device, a gfx942"));
  const std::string general = folder_.Write("libfirstpick_hip.so", plugin);
  EXPECT_EQ(Unwrap(Open())->info().plugin, general);
  EXPECT_THAT(ErrorOf(Open(1)), HasSubstr("backend hip is unavailable: there is no such GPU"));
  const std::string special = folder_.Write("libfirstpick_hip.gfx942.so", plugin);
  EXPECT_EQ(Unwrap(Open())->info().plugin, special);
  ASSERT_EQ(std::remove(general.c_str()), 0);
  EXPECT_EQ(Unwrap(Open())->info().plugin, special);
}

class RunTest : public testing::Test {
 protected:
  Solution Named(const std::string& name, int64_t workspace_bytes = 0, double time_ms = 1) {
    Solver& solver = solvers_.emplace_back();
    solver.name = name;
    solver.checked_per_problem = false;
    solver.id = std::atoi(name.c_str());
    return {.solver = &solver,
            .time_ms = time_ms,
            .time_low_ms = time_ms / 2,
            .time_high_ms = time_ms * 2,
            .workspace_bytes = workspace_bytes};
  }

  absl::StatusOr<Verification> Verify(const Problem& problem, const Solution& solution,
                                      const char* catalogue = "native", Scrutiny scrutiny = Scrutiny::kThorough) {
    const std::unique_ptr<Plan> plan = Unwrap(backend_->Prepare(problem, catalogue, solution));
    return Unwrap(Testbed::Create(*backend_, problem, scrutiny)).Verify(*plan, solution);
  }

  TuneOptions Tuning(const Ranking& ranked) {
    return {.out = folder_.path() + "/out.txt", .rank = [=](const Problem&) { return ranked; }, .warn = warn_};
  }

  std::unique_ptr<Backend> backend_ = Unwrap(OpenBackend({.name = "faulty", .plugin_path = {"backends/testing"}}));
  ScratchFolder folder_;
  std::deque<Solver> solvers_;
  std::vector<std::string> warnings_;
  Warn warn_ = [this](std::string_view message) { warnings_.emplace_back(message); };
};

TEST_F(RunTest, VerificationCatchesEachFault) {
  EXPECT_EQ(Unwrap(Verify(kSmall, Named("Right", 100))).compared, 35);
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"DropsATerm", "element 34 is "},
      {"SkipsAnElement", "element 11 was not written"},
      {"AddsToOutput", "element 0 was not written"},
      {"ReadsBeyond", "element 0 was not written, or is not finite"},
      {"TrustsWorkspace", "element 0 was not written, or is not finite"},
      {"WritesBefore", "wrote before its output"},
      {"WritesBeyond", "wrote beyond its output"},
      {"OverrunsWorkspace", "wrote beyond its workspace of 101 bytes"}};
  for (const auto& [fault, message] : cases) {
    const absl::Status status = Verify(kSmall, Named(fault, 101)).status();
    EXPECT_TRUE(absl::IsDataLoss(status)) << fault;
    EXPECT_THAT(ErrorOf(status), HasSubstr(message));
  }
}

TEST_F(RunTest, AConfigurationReachesThePluginAndIsCheckedOnItsOwn) {
  const std::vector ranked = {Named("Tiled"), Named("Tiled")};
  solvers_[0].config = "Right";
  solvers_[1].config = "DropsATerm";
  FirstUse first_use(*backend_, folder_.path(), warn_);
  EXPECT_TRUE(first_use.Prepare(kSmall, "native", std::span(ranked).first(1)).ok());
  EXPECT_FALSE(first_use.Prepare(kSmall, "native", std::span(ranked).last(1)).ok());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("dropped Tiled[DropsATerm]: it failed its first-use check")));
}

TEST_F(RunTest, PluginsWithShorterAndLongerTablesRun) {
  for (const char* name : {"tiny", "longer"}) {
    backend_ = Unwrap(OpenBackend({.name = name, .plugin_path = {"backends/testing", "testdata/formats"}}));
    EXPECT_EQ(backend_->LibraryVersion("tiny"), "");
    EXPECT_EQ(Unwrap(backend_->Confirm(kSmall, "tiny", Named("1", 32))), 32);
    EXPECT_EQ(Unwrap(Verify(kSmall, Named("1"), "tiny")).compared, 35);
    for (const Gemm& mixed : {Gemm{.type = DataType::kFp8}, Gemm{.bias = DataType::kFp32}, Gemm{.c_scale = true}}) {
      EXPECT_THAT(ErrorOf(backend_->Prepare(mixed, "tiny", Named("1"))), HasSubstr("takes only GEMMs of one type"));
    }
  }
}

TEST_F(RunTest, LargeOutputsAreSampled) {
  constexpr Gemm kLarge = {.m = 20000, .n = 30, .k = 4};  // x is longer than its pattern
  const Verification quick = Unwrap(Verify(kLarge, Named("Right"), "native", Scrutiny::kQuick));
  EXPECT_LT(quick.compared, quick.elements / 10);
  EXPECT_THAT(ErrorOf(Verify(kLarge, Named("DropsATerm"), "native", Scrutiny::kQuick)), HasSubstr("element 599999 is"));
  EXPECT_THAT(ErrorOf(Verify(kLarge, Named("SkipsAnElement"))), HasSubstr("element 200000 was not written"));
}

TEST_F(RunTest, BadBuffersAndProblemsAreRefused) {
  const std::unique_ptr<Plan> plan = Unwrap(backend_->Prepare(kSmall, "native", Named("Right", 64)));
  const DeviceMemory memory = Unwrap(backend_->Allocate(4096));
  char* const at = memory.get();
  EXPECT_THAT(ErrorOf(plan->Run({at, at, nullptr, at, 64})), HasSubstr("is null"));
  EXPECT_THAT(ErrorOf(plan->Run({at, at, at, at, 63})), HasSubstr("needs 64 bytes of workspace, and was given 63"));
  EXPECT_THAT(ErrorOf(plan->Run({at, at, at, nullptr, 64})), HasSubstr("was given 0"));
  EXPECT_THAT(ErrorOf(plan->Run({at + 4, at, at, at, 64})), HasSubstr("multiples of 16"));
  EXPECT_THAT(ErrorOf(backend_->Prepare(Gemm{.type = DataType::kFp64}, "native", Named("Right"))),
              HasSubstr("no GEMM of fp64"));
  const Gemm biased = {.bias = DataType::kFp32};
  EXPECT_THAT(ErrorOf(Unwrap(backend_->Prepare(biased, "native", Named("Right")))->Run({at, at, at})),
              HasSubstr("a bias or a scale whose address is null"));
  EXPECT_TRUE(absl::IsResourceExhausted(
      Testbed::Create(*backend_, Gemm{.m = 1 << 20, .n = 1 << 20}, Scrutiny::kQuick).status()));
}

TEST_F(RunTest, FirstUseGoesDownTheListAndKeepsOnlyPasses) {
  const std::vector ranked = {Named("Refuses"), Named("DropsATerm"), Named("Crashes"), Named("Right"), Named("Next")};
  FirstUse first_use(*backend_, folder_.path(), warn_);
  EXPECT_EQ(Unwrap(first_use.Prepare(kSmall, "native", ranked)).solution, ranked[3]);
  EXPECT_THAT(warnings_, ElementsAre("dropped Refuses: not this one",
                                     HasSubstr("dropped DropsATerm: it failed its first-use check on gfx942"),
                                     "dropped Crashes: the launch failed"));
  EXPECT_EQ(Unwrap(ListFolder(folder_.path())).size(), 1);
  EXPECT_TRUE(absl::IsNotFound(first_use.Prepare(kSmall, "native", std::span(ranked).first(3)).status()));

  // No check fits this in memory, so only a remembered pass lets it through.
  constexpr Gemm kHuge = {.m = 1 << 20, .n = 1 << 20};
  EXPECT_EQ(Unwrap(FirstUse(*backend_, folder_.path(), {}).Prepare(kHuge, "native", ranked)).solution, ranked[3]);
  EXPECT_FALSE(FirstUse(*backend_, "", {}).Prepare(kHuge, "native", ranked).ok());
}

TEST_F(RunTest, TuneRecordsOnlyWhatItVerified) {
  const TuneOptions options =
      Tuning({Named("SpoilsInput"), Named("Refuses"), Named("Right", 48), Named("Hopeless", 0, 1e9)});
  const std::vector<Problem> problems = {kSmall, kSmall, Gemm{.type = DataType::kFp64}};
  const TuneTally tally = Unwrap(Tune(*backend_, problems, options));
  EXPECT_THAT((std::vector{tally.tuned, tally.unmeasured, tally.measured, tally.too_slow, tally.refused, tally.wrong}),
              ElementsAre(1, 1, 1, 1, 1, 1));
  EXPECT_EQ(warnings_.size(), 3);
  const FindDb db = Unwrap(FindDb::Load(options.out));
  ASSERT_EQ(db.size(), 1);
  ASSERT_EQ(db.Find(kSmall)->entries.size(), 1);
  const FindDb::Entry& entry = db[0].entries[0];
  EXPECT_EQ(db.names()[entry.name].text, "Right");
  EXPECT_EQ(entry.workspace_bytes, 48);
  EXPECT_GT(entry.time_ms, 0);
}

TEST_F(RunTest, TuneResumesAfterAnInterruption) {
  const std::vector<Problem> problems = {Gemm{.m = 2}, Gemm{.m = 3}, Gemm{.m = 4}};
  TuneOptions options = Tuning({Named("Right")});
  options.progress = [](int64_t done) { return done < 2; };
  EXPECT_TRUE(Unwrap(Tune(*backend_, problems, options)).interrupted);
  const std::string before = Unwrap(ReadFile(options.out, 1 << 20));
  const TuneTally tally = Unwrap(Tune(*backend_, problems, Tuning({Named("Right")})));
  EXPECT_EQ(tally.resumed, 2);
  EXPECT_EQ(tally.tuned, 1);
  EXPECT_TRUE(Unwrap(ReadFile(options.out, 1 << 20)).starts_with(before));
  EXPECT_EQ(Unwrap(FindDb::Load(options.out)).size(), 3);
}

TEST_F(RunTest, TuneWritesARecordOnceIfASaveFailsAfterTheWrite) {
  TuneOptions options = Tuning({Named("Right")});
  options.out = folder_.path() + "/mine.ufdb.txt";  // only a user database is stamped
  options.progress = [&](int64_t) {
    // The time stamp cannot replace a folder. The wait brings on a save before the last one.
    std::filesystem::remove(options.out + ".time");
    std::filesystem::create_directory(options.out + ".time");
    std::this_thread::sleep_for(std::chrono::milliseconds(2100));
    return true;
  };
  const absl::Status status = Tune(*backend_, std::vector<Problem>{kSmall}, options).status();
  EXPECT_THAT(std::string(status.message()), HasSubstr("is written, but"));
  EXPECT_EQ(std::ranges::count(Unwrap(ReadFile(options.out, 1 << 20)), '\n'), 1);
}

TEST_F(RunTest, TuneLeavesOtherFilesAlone) {
  for (const std::string& contents : {std::string("my notes\n"), Bzip2(FormatKey(kSmall) + "=Right:1,0,Direct\n")}) {
    const std::string path = folder_.Write("out.txt", contents);
    EXPECT_FALSE(Tune(*backend_, std::vector<Problem>{Gemm{}}, Tuning({Named("Right")})).ok());
    EXPECT_EQ(Unwrap(ReadFile(path, 1 << 20)), contents);
  }
}

class MiopenTest : public RunTest {
 protected:
  // Once it is loaded, its soname finds it.
  void SetUp() override { ASSERT_NE(dlopen("backends/testing/libMIOpen.so.1", RTLD_NOW), nullptr); }

  const Problem small_ = Unwrap(ParseKey("4-6-6-3x3-2-6-6-1-1x1-1x1-1x1-0-NCHW-FP32-F"));
};

TEST_F(MiopenTest, EveryDirectionTypeAndLayoutArrivesIntact) {
  const std::string shape = " -n 2 -c 6 -k 4 -g 2 -H 9 -W 8 -y 3 -x 2 -p 2 -q 1 -u 2 -v 3 -l 1 -j 2";
  const std::string deep = shape + " --spatial_dim 3 --in_d 7 --fil_d 2 --pad_d 0 --conv_stride_d 1 --dilation_d 3";
  int count = 0;
  for (const std::string& command : {"conv" + shape, "convfp16 -I NHWC -f NHWC -O NHWC" + shape, "convbfp16" + deep,
                                     "conv -I NDHWC -f NDHWC -O NDHWC" + deep}) {
    for (const Problem& problem : Unwrap(ParseProblems(command))) {
      EXPECT_GT(Unwrap(Verify(problem, Named("9004", 600), "miopen")).compared, 0) << FormatKey(problem);
      ++count;
    }
  }
  EXPECT_EQ(count, 12);
}

TEST_F(MiopenTest, EachKindOfRefusalMovesDownTheList) {
  const std::vector ranked = {Named("9001"), Named("9002"), Named("9003"), Named("9004"), Named("85")};
  EXPECT_EQ(Unwrap(FirstUse(*backend_, "", warn_).Prepare(small_, "miopen", ranked, 511)).solution, ranked.back());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("MIOpen 3.5.1 does not offer it"),
                                     HasSubstr("ForwardCompileSolution gave miopenStatusUnsupportedOp"),
                                     HasSubstr("ForwardImmediate gave miopenStatusUnsupportedOp"),
                                     HasSubstr("it needs 512 bytes of workspace")));
}

TEST_F(MiopenTest, TheLibraryHasTheLastWord) {
  for (const char* id : {"9010", "9011"}) EXPECT_EQ(Unwrap(backend_->Confirm(small_, "miopen", Named(id, 64))), 0);
  EXPECT_THAT(ErrorOf(backend_->Prepare(small_, "miopen", Named("9012"))), HasSubstr("does not offer it"));
  EXPECT_THAT(ErrorOf(backend_->Prepare(small_, "miopen", Named("9004", 511))), HasSubstr("wants 512 bytes"));

  TuneOptions options = Tuning({Named("9012"), Named("9004", 511)});
  options.catalogue = [](const Problem&) { return "miopen"; };
  EXPECT_EQ(Unwrap(Tune(*backend_, std::vector{small_}, options)).refused, 1);
  const FindDb db = Unwrap(FindDb::Load(options.out));
  ASSERT_EQ(db[0].entries.size(), 1);
  EXPECT_EQ(db[0].entries[0].workspace_bytes, 512);
}

TEST_F(MiopenTest, OnlyBackwardFp16OnGfx90aMayRoundAsBf16) {
  const auto passes = [&](const std::string& command) {
    const Problem problem = Unwrap(ParseProblems(command + " -n 2 -c 8 -k 8 -H 6 -W 6 -y 3 -x 3")).front();
    return Verify(problem, Named("9007"), "miopen").ok();
  };
  EXPECT_FALSE(passes("convfp16 -F 2"));
  backend_ = Unwrap(OpenBackend({.name = "faulty", .plugin_path = {"backends/testing"}, .ordinal = 90}));
  EXPECT_TRUE(passes("convfp16 -F 2"));
  EXPECT_TRUE(passes("convfp16 -F 4"));
  EXPECT_FALSE(passes("convfp16 -F 1"));
  EXPECT_FALSE(passes("conv -F 2"));
}

TEST_F(MiopenTest, OnlyGemmMayRoundAWeightGradientAfterEachImage) {
  for (const std::string type : {"convfp16", "convbfp16"}) {
    for (const std::string batch : {"256", "1024"}) {
      const Problem problem = Unwrap(ParseProblems(type + " -c 16 -k 16 -H 1 -W 1 -y 1 -x 1 -F 4 -n " + batch)).front();
      const Solution solution = Named("9008");
      EXPECT_TRUE(absl::IsDataLoss(Verify(problem, solution, "miopen").status())) << type << batch;
      solvers_.back().name = "GemmWrwUniversal";
      EXPECT_EQ(Verify(problem, solution, "miopen").status(), absl::OkStatus()) << type << batch;
    }
  }
}

TEST_F(MiopenTest, StreamAndTf32ArePassedOn) {
  const Solution needs_stream = Named("9005");
  Testbed testbed = Unwrap(Testbed::Create(*backend_, small_, Scrutiny::kQuick));
  Buffers buffers = Unwrap(testbed.BuffersFor(needs_stream));
  const std::unique_ptr<Plan> plan = Unwrap(backend_->Prepare(small_, "miopen", needs_stream));
  EXPECT_FALSE(plan->Run(buffers).ok());
  buffers.stream = &buffers;
  EXPECT_TRUE(plan->Run(buffers).ok());

  Convolution relaxed = std::get<Convolution>(small_);
  relaxed.tf32 = true;
  EXPECT_FALSE(Verify(small_, Named("9006"), "miopen").ok());
  EXPECT_TRUE(Verify(relaxed, Named("9006"), "miopen").ok());
}

}  // namespace
}  // namespace firstpick
