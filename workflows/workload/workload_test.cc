#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/io/file.h"
#include "engine/miopen/key.h"
#include "engine/miopen/log.h"
#include "workflows/workload/export.h"
#include "workflows/workload/other_sizes.h"

namespace firstpick::workload {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kKey = "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F";
constexpr std::string_view kFlags = "convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1";

// In `text`, @ stands for a logged command and % for its sub-command and flags.
Log Read(std::string_view text) {
  std::string full;
  for (const char c : text) {
    if (c == '@') full += "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver ";
    full += c == '@' || c == '%' ? std::string(kFlags) + " -t 1" : std::string(1, c);
  }
  return Unwrap(ReadLog(ScratchFolder().Write("run.log", full)));
}

TEST(Log, FindsTheCommandWhateverSurroundsIt) {
  for (const std::string_view text : {
           "@",
           "[rank3]: @\r\n",
           "2026-01-02 03:04:05 node7: @",
           "\x1b[36m(worker pid=7)\x1b[0m @\x1b[0m",
           " 50/100 [00:01<00:01]\r@ 51/100 [00:01<00:01]",
           R"({"log":"@\n","stream":"stderr"})",
           "4242 MIOpen(HIP) 0.123: Command [LogCmdConvolution] MIOpenDriver.exe % -M 1 -S 0",
           "miopenConvolutionForward: ./bin/MIOpenDriver %",
           R"("C:\Program Files\AMD\MIOpenDriver.exe" %)",
           "/opt/MIOpen/bin/MIOpenDriver % 2>&1 | tee out",
           "MIOpenDriver\u00a0%",
           "MIOpenDriver % -i 2 > out",
           "MIOpenDriver \\\n  %",
           "converting -x to -y\nMIOpenDriver is built\n%\ngemm kernels loaded",
           "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F",
           "#12 3.456 @",
           "# 12 3.456 is a comment: conv -n 1\n#12 3.456 %",
           "MIOpenDriver % --gpubuffer_check 2 --newer_switch -i 1",
           "convfp16 -n 8 -c 64 -H 56\n  -W 56 -k 64\n-y 3 -x 3 -p 1 -q 1 -F 1",
           "[LogCmdConvolution] MIOpenDriver convfp16 -n 8 -c 64 -H\n56 -W 56 -k 64 -p 1 -q 1 -F\n1 -t 1",
           "@\n12 -x y\n- a list",
           "firstpick exec: 1 0 1 64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F\nfirstpick exec: 1 problem seen",
       }) {
    const Log log = Read(text);
    ASSERT_EQ(log.problems.size(), 1) << text << log.first_fault;
    EXPECT_EQ(FormatKey(log.problems[0].problem), kKey) << text;
    EXPECT_EQ(log.problems[0].calls, 1) << text;
    EXPECT_EQ(log.unreadable.count, 0) << text;
  }
}

TEST(Log, CountsEachCommandOfALine) {
  EXPECT_EQ(Read("[rank0]: @[rank1]: @@").problems.at(0).calls, 3);
  EXPECT_EQ(Read("MIOpenDriver % && MIOpenDriver %").problems.at(0).calls, 2);
}

TEST(Log, TellsFindAndImmediateCallsApart) {
  const Log log =
      Read("MIOpen(HIP): Command [LogCmdFindConvolution] MIOpenDriver %\n@\n@ -S 0\nMIOpenDriver pool -n 1");
  EXPECT_EQ(log.problems.at(0).finds, 1);
  EXPECT_EQ(log.problems.at(0).calls, 2);
  EXPECT_EQ(log.problems.at(0).immediate_calls, 1);
  EXPECT_EQ(log.other_commands, 1);
}

TEST(Log, DoesNotCompleteATornCommandWithDefaults) {
  const Log log = Read("@\nMIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver conv -n 8 -c 6@\nconv -n x");
  ASSERT_EQ(log.problems.size(), 1);
  EXPECT_EQ(log.problems[0].calls, 2);
  EXPECT_THAT(log.unreadable.first_lines, ElementsAre(2, 3));
  EXPECT_THAT(log.first_fault, HasSubstr("cut short"));
}

TEST(Log, DoesNotGuessAtACommandThatIsBrokenWithinAWord) {
  for (const std::string_view text :
       {"conv -n 8 -H 5\n6 -W 56 -F 1", "conv -n 8 -k 6\n4", "conv -n 8 --in_chanels 6", "conv -N 8"}) {
    const Log log = Read(text);
    EXPECT_TRUE(log.problems.empty()) << text;
    EXPECT_THAT(log.unreadable.first_lines, ElementsAre(1)) << text;
  }
}

TEST(Log, ReadsChannelsLastAsTheLoggerSpellsIt) {
  const auto key = [](const std::string& flags) {
    const Log log = Read("convfp16 -n 8 -c 64 -k 64 -F 1 " + flags);
    return log.problems.empty() ? log.first_fault : FormatKey(log.problems[0].problem);
  };
  EXPECT_THAT(key("-g 64 -I NHWC -f NHCW -O NHWC"), HasSubstr("-NHWC-NHWC-NHWC-"));
  EXPECT_THAT(key("-y 1 -x 1 -I NHWC -O NHWC"), HasSubstr("-NHWC-NHWC-NHWC-"));
  EXPECT_THAT(key("-_ 3 -y 1 -x 1 -I NDHWC -f NDCHW -O NDHWC"), HasSubstr("-NDHWC-NDHWC-NDHWC-"));
  EXPECT_THAT(key("-I NHWC -f NHCW -O NHWC"), HasSubstr("--fil_layout"));
}

constexpr std::string_view kSearch =
    R"(MIOpen(HIP)  1.0: Info [FindConvFwdAlgorithm] requestAlgoCount = 1, workspace = 0
MIOpen(HIP)  1.0: Info2 [FindRecordUnsafe] Looking for key 64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F in cache
MIOpen(HIP)  1.0: Info [TryLoad] Find-db regenerating.
MIOpen(HIP)  1.0: Info2 [FindRecordUnsafe] Looking for key 2x64x56x56x1x3x3x1x64x8x1x1x0x1x1x0x1x1x0x0x1xNCHWxFP16xF in cache
MIOpen(HIP) 7000.0: Info [EvaluateInvokers] ConvDirectNaiveConvFwd: naive_conv: 3000 < 3.40282e+38
MIOpen(HIP)  1.0: Info [EvaluateInvokers] Selected: ConvDirectNaiveConvFwd: naive_conv: 3000, workspace_sz = 0
MIOpen(HIP)  1.0: Info [EvaluateInvokers] solution(current vs best):GemmFwdRest: : 0.25 >= 0.1
MIOpen(HIP)  1.0: Info [FillFindReturnParameters] FW Chosen Algorithm: GemmFwdRest , 3612672, 0.25
MIOpen(HIP) 60000.0: Info [ConvolutionForward] algo = 0, workspace = 3612672
)";

TEST(Log, ReadsKeysAndWhatASearchMeasured) {
  const Log log = Read(kSearch);
  ASSERT_EQ(log.problems.size(), 1);
  const LoggedProblem& logged = log.problems[0];
  EXPECT_EQ(FormatKey(logged.problem), kKey);
  EXPECT_TRUE(log.has_only_keys && logged.searched);
  EXPECT_EQ(logged.finds, 1);
  ASSERT_EQ(logged.timed.size(), 2);
  EXPECT_EQ(logged.timed[0].time_ms, 3000);
  EXPECT_EQ(logged.timed[1].solver, "GemmFwdRest");
  EXPECT_EQ(logged.chosen.value().time_ms, 0.25);
  EXPECT_EQ(log.elapsed_in_search_ms, 7004);
  EXPECT_EQ(log.elapsed_ms, 67007);
}

TEST(Log, TellsKindsOfTroubleApart) {
  for (const auto& [line, kind] : std::initializer_list<std::pair<std::string_view, Trouble>>{
           {"MIOpen Error: a.cpp:1: Code object build failed. Source: a.cl", Trouble::kCompilationFailed},
           {"MIOpen(HIP): Warning [F] a.cpp:1: unable to open database file", Trouble::kDatabaseUnusable},
           {"rocBLAS error: Cannot read TensileLibrary.dat for GPU arch : gfx1103", Trouble::kNoKernelForDevice},
           {"MIOpen(HIP): Error [F] something new", Trouble::kOtherError}}) {
    const Log log = Read(line);
    ASSERT_EQ(log.troubles.size(), 1) << line;
    EXPECT_EQ(log.troubles[0].kind, kind) << line;
  }
  EXPECT_TRUE(Read("MIOpen(HIP): Info2 [F] Caught exception: MIOpen Error: of no concern").troubles.empty());
}

TEST(Log, ReadsTheSetting) {
  const Log log = Read(
      "MIOpen(HIP): Info [get_device_name] Raw device name: gfx90a:sramecc+:xnack-\n"
      "MIOpen(HIP): Info [] MIOPEN_FIND_MODE = FAST(2)\n"
      "MIOpen(HIP): Info [x] HIP version 7.1.0, MIOpen version 3.5.1.0a1b-dirty\n"
      "MIOpen(HIP): Info [x] a sibling's file: /db/gfx90a6e.HIP.fdb.txt\n"
      "MIOpen(HIP): Warning [SQLiteBase] Missing system database file: gfx90a68.kdb Performance may degrade.");
  EXPECT_EQ(log.device, "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(log.find_mode, "FAST");
  EXPECT_EQ(UserFindDbName(log.file_base, log.build.value()), "gfx90a68.HIP.3_5_1_0a1b-dirty.ufdb.txt");
  EXPECT_EQ(Read(R"(MIOpen(HIP): file "C:\\db\\gfx1201_32.HIP.3_4_0_.ufdb.txt")").build.value().suffix, "3_4_0_");
  for (const std::string_view line : {"MIOpen version 3.0.0.", "MIOpen: /db/gfx90a68.HIP.3_00_0_.ufdb.txt"}) {
    EXPECT_EQ(Read(line).build.value().suffix, "3_00_0_");
  }
  EXPECT_EQ(Read("MIOpen version 3.5.1.a/../../b").build.value().suffix, "3_5_1_a");
}

TEST(Log, GathersRepeatedWarnings) {
  const std::string warning =
      "MIOpen(HIP): Warning [IsEnoughWorkspace] [GetSolutions] Solver <ConvOclBwdWrW2<4>>, workspace required: "
      "5000000000, provided ptr: 0x7f00 size: 64\n";
  const Log log = Read(warning + "@\n" + warning);
  ASSERT_EQ(log.warnings.size(), 1);
  EXPECT_EQ(log.warnings[0].solver, "ConvOclBwdWrW2<4>");
  EXPECT_EQ(log.warnings[0].required_bytes, 5'000'000'000);
  EXPECT_EQ(log.warnings[0].provided_bytes, 64);
  EXPECT_EQ(log.warnings[0].count, 2);
  EXPECT_THAT(log.warnings[0].after, ElementsAre(0));
}

void Ignore(std::string_view /*note*/) {}

constexpr std::string_view kSetting =
    "MIOpen(HIP): Info [Prefetch] File is unreadable: gfx906_60.HIP.3_5_1_a.ufdb.txt\n";

Exported ExportTo(const std::string& folder, std::string_view text, bool all, const Options& options = {}) {
  return Unwrap(
      Export(Read(std::string(kSetting).append(text)), {.choices = {options}, .export_folder = folder}, all, Ignore));
}

TEST(Workload, TheRequestCountsBeforeTheLog) {
  const Log log = Read(std::string(kSetting) + "@");
  const auto logged = Unwrap(OpenWorkload(log, {}, Ignore));
  EXPECT_EQ(logged->ranker.device().Name(), "gfx906:60");
  EXPECT_EQ(logged->ranker.miopen_version(), (Version{3, 5}));
  EXPECT_TRUE(logged->diagnosis.problems.at(0).searches);
  const auto chosen = Unwrap(OpenWorkload(log, {{{.device = "mi300x", .miopen_version = {3, 4}}, {}, true}}, Ignore));
  EXPECT_EQ(chosen->file_base, "gfx942130");
  EXPECT_EQ(chosen->ranker.miopen_version(), (Version{3, 4}));
  EXPECT_FALSE(chosen->build.ok());
}

TEST(Workload, EstimatesASearchFromTheTimesInTheLog) {
  const auto search = [](std::string_view version) {
    const Log log = Read(absl::StrFormat("MIOpen version %s\n%s", version, kSearch));
    return Unwrap(OpenWorkload(log, {{{.device = "gfx1100"}}}, Ignore))->diagnosis.search;
  };
  // 3.4 stops a solver after five seconds, and 3.5 runs each eight times.
  EXPECT_EQ(search("3.4.0.").needless_naive_ms, 2 * 3000);
  EXPECT_EQ(search("3.4.0.").timing_ms, 2 * 3000 + 8 * 0.25);
  EXPECT_EQ(search("3.5.1.a").needless_naive_ms, 8 * 3000);
}

TEST(Workload, LeavesOutTheSolversOfAMissingLibrary) {
  const auto has_ck = [](const std::string& text) {
    const auto work = Unwrap(OpenWorkload(
        Read("MIOpen(HIP): Warning [F] File is unreadable: /db/gfx942e4.HIP.fdb.txt\n" + text), {}, Ignore));
    EXPECT_EQ(work->ranker.device().Name(), "gfx942:228");
    return std::ranges::any_of(work->diagnosis.problems.at(0).solutions, [](const Solution& each) {
      return each.solver->name == "ConvHipImplicitGemmGroupFwdXdlops";
    });
  };
  EXPECT_TRUE(has_ck("@"));
  EXPECT_FALSE(has_ck("MIOpen(HIP): Warning [F] CK grouped conv library not found for device gfx942: no file\n@"));
}

TEST(Export, CoversOtherSizesInProportion) {
  Log log = Read("conv -n 1 -H 64 -W 64 -F 1\nconv -n 2 -H 8 -W 8 -F 1");
  AddOtherSizes(log, std::array{Extent{1, 128, 36}}, std::array<int64_t, 2>{4, INT64_MAX});
  ASSERT_EQ(log.problems.size(), 8);
  const auto& scaled = std::get<Convolution>(log.problems[3].problem);
  EXPECT_EQ(scaled.n, 8);
  EXPECT_EQ(scaled.in, (Extent{1, 16, 5}));
  EXPECT_EQ(scaled.out, (Extent{1, 14, 3}));
}

TEST(Export, WritesNoSolverThatTheDefaultSearchWouldNotCompile) {
  const std::string folder = std::string(::testing::TempDir()) + "/dynamic";
  constexpr std::string_view kPointwise = "conv -n 64 -c 256 -H 56 -W 56 -k 64 -y 1 -x 1 -F 1";
  const Exported exported = ExportTo(folder, kPointwise, true);
  const std::string text = Unwrap(ReadFile(exported.db_path, 1 << 20));
  int left_out = 0;
  for (const Solution& solution : Unwrap(exported.work->ranker.Rank(Unwrap(ParseProblems(kPointwise)).front()))) {
    EXPECT_EQ(text.find(solution.solver->name + ":") == std::string::npos,
              solution.solver->needs_compile || IsNaive(*solution.solver))
        << solution.solver->name;
    left_out += solution.solver->needs_compile ? 1 : 0;
  }
  EXPECT_GT(left_out, 0);
  EXPECT_EQ(Unwrap(UndoExport(folder)), 1);
}

Solution Estimate(double low, double time, double high, Borrowing borrowing = Borrowing::kNone) {
  return {nullptr, time, low, high, 0, Source::kModel, true, borrowing};
}

TEST(Confidence, NeedsEveryRivalClearlySlower) {
  Device device;
  device.architecture = "gfx942";
  const auto confident = [&](const std::vector<Solution>& list) { return IsConfident(list, device); };
  EXPECT_TRUE(confident({Estimate(0.8, 1, 1.2), Estimate(1.1, 2, 3)}));
  EXPECT_FALSE(confident({Estimate(0.8, 1, 2.1), Estimate(1.1, 2, 3)}));
  EXPECT_FALSE(confident({Estimate(0.8, 1, 1.2), Estimate(1.1, 2, 3), Estimate(0.9, 3, 9)}));
  EXPECT_TRUE(confident({Estimate(0.8, 1, 1.2, Borrowing::kOtherPart), Estimate(5, 6, 7)}));
  EXPECT_FALSE(confident({Estimate(0.8, 1, 1.2, Borrowing::kOtherArchitecture), Estimate(5, 6, 7)}));
  EXPECT_FALSE(confident({}));
}

TEST(Changes, AGainMustBeLargeAndSure) {
  const auto is_large = [](const Solution& pick, double copies_ms) {
    Balance balance;
    balance.Add(1, Estimate(2.5, 3, 4), {.kind = "", .name = "", .problem = {}, .pick = pick, .copies_ms = copies_ms});
    return balance.IsLargeGain();
  };
  EXPECT_TRUE(is_large(Estimate(1, 2, 2.4), 0));
  EXPECT_FALSE(is_large(Estimate(1, 2, 2.4), 0.05));
  EXPECT_FALSE(is_large(Estimate(2, 2.1, 2.2), 0));
  EXPECT_FALSE(is_large(Estimate(1, 2, 3.5), 0));
}

}  // namespace
}  // namespace firstpick::workload
