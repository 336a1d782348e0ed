#include "firstpick/firstpick.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/testing.h"
#include "engine/problem/random_problem.h"
#include "firstpick/catalogues.h"

namespace firstpick {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kAssembly = "ConvAsmImplicitGemmGTCDynamicFwdXdlopsNHWC";
constexpr const char* kGroup = "ConvHipImplicitGemmGroupFwdXdlops";
constexpr const char* kNaive = "ConvDirectNaiveConvFwd";
constexpr const char* kLayer = "convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1";

Problem Parse(std::string_view text) { return Unwrap(ParseProblems(text)).front(); }

std::string Record(std::string_view problem, std::string_view solver, double time_ms, int64_t workspace = 0) {
  return absl::StrFormat("%s=%s:%g,%d,miopenConvolutionFwdAlgoImplicitGEMM\n", FormatKey(Parse(problem)), solver,
                         time_ms, workspace);
}

// A ranker, and its explanation of one problem.
class Answer {
 public:
  Answer(const Options& options, std::string_view problem, const Limits& limits = {})
      : ranker(Unwrap(Ranker::Create(options))), explanation(Unwrap(ranker.Explain(Parse(problem), limits))) {}

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const Solution& solution : explanation.ranking) names.push_back(solution.solver->name);
    return names;
  }
  const SolverTrace& Trace(std::string_view name) const {
    return explanation.solvers.at(static_cast<size_t>(
        std::ranges::find(explanation.solvers, name, [](const SolverTrace& t) { return t.solver->name; }) -
        explanation.solvers.begin()));
  }
  Solution Of(std::string_view name) const { return Trace(name).solution.value(); }
  std::string ClauseAgainst(std::string_view name) const { return Trace(name).rejection.value().clause; }
  std::vector<std::string> Notes() const { return {ranker.notes().begin(), ranker.notes().end()}; }

  Ranker ranker;
  Explanation explanation;
};

Options WithRecord(std::string device, std::string_view record, Version version = kMiopenVersions.back()) {
  return {.device = std::move(device),
          .miopen_version = version,
          .databases = {ScratchFolder().Write("db.fdb.txt", record)}};
}

// The cases from public reports. MI is ROCm/MIOpen and RL ROCm/rocm-libraries, with the thread's number.

TEST(Case, Mi3925ATinyProblemHasSeveralSolversWithRealTimes) {
  const Answer answer({.device = "gfx942:304"},
                      "conv -F 1 -n 1 -c 4 -k 8 -H 8 -W 8 -! 8 -y 3 -x 3 -@ 3 -_ 3 -t fp32 -V 0");
  const Solution composable = answer.Of("ConvHipImplicitGemm3DGroupFwdXdlops");
  const Solution gemm = answer.Of("GemmFwdRest");
  EXPECT_EQ(std::pair(composable.solver->id, composable.workspace_bytes), std::pair(138L, 18'688L));
  EXPECT_EQ(std::pair(gemm.solver->id, gemm.workspace_bytes), std::pair(91L, 93'312L));
  for (const Solution& solution : answer.explanation.ranking) {
    EXPECT_EQ(solution.source, Source::kModel);
    EXPECT_TRUE(solution.time_ms > 0.002 && solution.time_ms < 0.5) << solution.time_ms;
  }
}

TEST(Case, ARecordDoesNotHideAFasterGemm) {
  const char* const key = "508-2048-2048-3x3-256-2048-2048-1-1x1-1x1-1x1-0-NCHW-BF16-F";
  const Answer answer(WithRecord("gfx950:256", Record(key, kGroup, 186)), key);
  EXPECT_EQ(answer.Of(kGroup).time_ms, 186);
  EXPECT_LT(answer.Trace("GemmFwdRest").rank, answer.Trace(kGroup).rank);
  EXPECT_NEAR(std::log2(answer.Of("GemmFwdRest").time_ms / 33), 0, 1);  // measured at 33 ms
}

TEST(Case, ARecordDoesNotHideTheNaiveSolver) {
  const char* const depthwise = "convfp16 -n 1 -c 1542 -H 14 -W 14 -k 1542 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -g 1542 -F 1";
  EXPECT_THAT(Answer(WithRecord("gfx950:256", Record(depthwise, kGroup, 0.05)), depthwise).Names(), Contains(kNaive));
}

TEST(Case, Mi2789OneMoreChannelPassesTheWorkspaceCap) {
  const auto gemm = [](int channels, Version version) {
    return Answer({.device = "gfx908:120", .miopen_version = version},
                  absl::StrFormat("%d-128-128-128-3x3x3-32-128-128-128-1-1x1x1-1x1x1-1x1x1-0-NCDHW-FP32-F", channels));
  };
  EXPECT_EQ(gemm(32, {3, 0}).Of("GemmFwdRest").workspace_bytes, 7'247'757'312);
  const Rejection capped = gemm(33, {3, 0}).Trace("GemmFwdRest").rejection.value();
  EXPECT_EQ(capped.clause, "workspace_cap");
  EXPECT_EQ(std::ranges::count(capped.values, "7287183769", &NamedValue::value), 1);
  EXPECT_THAT(gemm(33, {3, 3}).Names(), Contains("GemmFwdRest"));
  EXPECT_EQ(gemm(65, {3, 3}).ClauseAgainst("GemmFwdRest"), "workspace_cap");
  EXPECT_THAT(gemm(65, {3, 6}).Names(), Contains("GemmFwdRest"));
}

TEST(Case, Rl1329EachFasterSolverHasItsClause) {
  const Answer answer({.device = "gfx1100", .miopen_version = {3, 4}},
                      "convfp16 -n 1 -c 96 --in_d 6 -H 482 -W 834 -k 96 --fil_d 3 -y 3 -x 3 --spatial_dim 3 -F 1");
  EXPECT_THAT(answer.Names(), ElementsAre(kNaive));
  EXPECT_EQ(answer.ClauseAgainst("GemmFwdRest"), "workspace_cap");
  EXPECT_EQ(answer.ClauseAgainst("ConvHipImplicitGemm3DGroupFwdXdlops"), "device_in_version");
}

TEST(Case, Rl3559OnlyTheNaiveSolverApplies) {
  const Answer answer(
      {.device = "gfx1151", .miopen_version = {3, 5}},
      "convbfp16 -n 1 -c 512 --in_d 65 -H 88 -W 160 -k 512 --fil_d 5 -y 5 -x 5 -p 2 -q 2 -_ 3 -g 512 -F 1");
  EXPECT_THAT(answer.Names(), ElementsAre(kNaive));
}

TEST(Case, Rl11727ComposableKernelLeadsGemmOnRdna4) {
  const Answer answer({.device = "gfx1201"},
                      "convbfp16 -n 2 -c 128 -k 64 -_ 3 -! 40 -H 120 -W 120 -@ 3 -y 3 -x 3 -$ 1 -p 1 -q 1 -F 2");
  EXPECT_THAT(answer.Names(),
              ElementsAre("ConvHipImplicitGemm3DGroupBwdXdlops", "GemmBwdRest", "ConvDirectNaiveConvBwd"));
}

TEST(Case, Mi3952ATransposedLayerGetsBackwardSolvers) {
  const Answer answer(
      {.device = "mi300x"},
      "convbfp16 -n 1 -c 512 -H 128 -W 128 -k 256 -y 3 -x 3 -p 1 -q 1 -u 2 -v 2 -Y 1 -X 1 -m trans -F 1");
  EXPECT_EQ(answer.Of("GemmBwdRest").workspace_bytes, 256 * 9 * 128 * 128 * 2);
}

TEST(Case, Rl9768And4611WrongResultsAreVetoedEvenWhenRecorded) {
  const char* const tensor = "convfp16 -n 160 -c 1024 -H 162 -W 92 -k 1024 -y 3 -x 3 -p 1 -q 1 -F 1";
  const char* const im2col = "convfp16 -n 1 -c 256 --in_d 19 -H 146 -W 258 -k 256 --fil_d 3 -y 3 -x 3 -_ 3 -F 1";
  for (const Version version : {Version{3, 5}, Version{3, 6}}) {
    const Answer answer(WithRecord("gfx942", Record(tensor, kAssembly, 60), version), tensor);
    EXPECT_EQ(answer.ClauseAgainst(kAssembly), "elements_fit_int32");
    EXPECT_EQ(answer.Trace(kAssembly).measurements.at(0).use, Measurement::Use::kVetoed);
  }
  const std::string record = Record(im2col, "GemmFwdRest", 9);
  EXPECT_EQ(Answer(WithRecord("gfx942", record, {3, 5}), im2col).ClauseAgainst("GemmFwdRest"), "im2col_fits_32_bits");
  EXPECT_EQ(Answer(WithRecord("gfx942", record, {3, 6}), im2col).Of("GemmFwdRest").workspace_bytes, 8'663'334'912);
}

TEST(Case, Mi1429AShortRecordedWorkspaceIsNotBelieved) {
  constexpr int64_t kNeeded = int64_t{64} * 9 * 56 * 56 * 2;
  const Answer answer(WithRecord("gfx942", Record(kLayer, "GemmFwdRest", 0.2, kNeeded - 128)), kLayer);
  EXPECT_EQ(answer.Of("GemmFwdRest").source, Source::kSystemDb);
  EXPECT_EQ(answer.Of("GemmFwdRest").workspace_bytes, kNeeded);
}

TEST(Case, Rl8802APartWithoutDataBorrowsAndSaysSo) {
  const ScratchFolder folder;
  folder.Write("gfx942130.HIP.fdb.txt", Record(kLayer, kGroup, 0.05));
  const Answer answer({.device = "gfx942:80", .databases = {folder.path()}}, kLayer);
  EXPECT_THAT(answer.Notes(), ElementsAre(HasSubstr("borrows the measurements of gfx942:304"),
                                          HasSubstr("borrows that of gfx942:304")));
  EXPECT_EQ(answer.Of(kGroup).source, Source::kSystemDb);
  EXPECT_GT(answer.Of(kGroup).time_ms, 0.05);
  EXPECT_EQ(answer.Of("GemmFwdRest").borrowed_from, "gfx942:304");
}

TEST(Case, Rl6736EitherNameOfAnRdnaDatabaseIsItsOwn) {
  const std::string file = ScratchFolder().Write("gfx110060.HIP.fdb.txt", Record(kLayer, "GemmFwdRest", 0.25));
  const Solution solution = Answer({.device = "gfx1100_48", .databases = {file}}, kLayer).Of("GemmFwdRest");
  EXPECT_EQ(solution.time_ms, 0.25);
  EXPECT_TRUE(solution.borrowed_from.empty());
}

TEST(Case, Rl3110TornLinesCostOneMessage) {
  const Answer answer(WithRecord("gfx942", "64-56-\n\x7f\x7f\n" + Record(kLayer, kGroup, 0.05)), kLayer);
  EXPECT_EQ(answer.Of(kGroup).time_ms, 0.05);
  EXPECT_THAT(answer.Notes(), ElementsAre(HasSubstr("2 damaged entries (lines 1, 2;")));
}

TEST(Case, Rl6246DeterminismHasACost) {
  const Answer answer(WithRecord("gfx942", Record(kLayer, kAssembly, 0.004), {3, 3}), kLayer, {.deterministic = true});
  EXPECT_THAT(answer.Names(), Not(Contains(kAssembly)));
  EXPECT_THAT(answer.Names(), Contains("GemmFwdRest"));
  EXPECT_EQ(answer.explanation.costs.at(0).pick_without.value().solver->name, kAssembly);
}

TEST(Case, Mi3279AOneByOneFilterIsTheSameInBothLayouts) {
  const Answer mixed({.device = "gfx942"}, "64-32-32-1x1-32-32-32-8-0x0-1x1-1x1-0-NHWC-NCHW-NHWC-FP16-F");
  const Answer uniform({.device = "gfx942"}, "64-32-32-1x1-32-32-32-8-0x0-1x1-1x1-0-NHWC-NHWC-NHWC-FP16-F");
  EXPECT_THAT(mixed.Names(), Contains(kAssembly));
  EXPECT_EQ(mixed.Names(), uniform.Names());
}

TEST(Ranker, AColumnMajorGemmAndItsTwinGetOneAnswer) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "h100"}));
  const Ranking column_major = Unwrap(ranker.Rank(Parse("gemm-16x8192x4096-1-TN-FP16_col")));
  EXPECT_FALSE(column_major.empty());
  EXPECT_TRUE(column_major == Unwrap(ranker.Rank(Parse("gemm-8192x16x4096-1-NT-FP16"))));
}

Options OnRocm(std::string device, std::string_view rocm) {
  const MiopenRelease release = Unwrap(MiopenOfRocm(rocm));
  return {.device = std::move(device), .miopen_version = release.version, .miopen_build = release.build};
}

TEST(Case, Rl10043And11585AWeightGradientPast2GibAvoidsComposableKernel) {
  constexpr const char* kUnsafe = "ConvHipImplicitGemmGroupWrwXdlops";
  constexpr const char* kHuge =
      "convfp16 -n 160 -c 1024 -H 128 -W 128 -k 1024 -y 3 -x 3 -p 1 -q 1 -I NHWC -f NHWC -O NHWC -F 4";
  const Answer answer(WithRecord("mi300x", Record(kHuge, kUnsafe, 100), {3, 5}), kHuge);
  EXPECT_EQ(answer.ClauseAgainst(kUnsafe), "weight_gradient_offsets_fit");
  EXPECT_THAT(answer.Names(), Not(IsEmpty()));
  EXPECT_EQ(Answer(OnRocm("mi300x", "10.1"), kHuge).Names().front(), kUnsafe);
}

TEST(Case, Mi3735FuryIsNotPickedWhereItFails) {
  constexpr const char* kFury = "ConvWinoFuryRxS<2-3>";
  EXPECT_EQ(Answer(OnRocm("gfx1151", "6.4"), kLayer).ClauseAgainst(kFury), "runs_on_gfx1151");
  EXPECT_EQ(Answer(OnRocm("gfx1100", "6.4"), kLayer).Names().front(), kFury);
  EXPECT_THAT(Answer(OnRocm("gfx1151", "7.11"), kLayer).Names(), Contains(kFury));
}

TEST(Case, Rl2429RageLeadsFuryOnRdna4) {
  const Answer answer({.device = "gfx1201"}, "convfp16 -n 2 -c 320 -H 64 -W 64 -k 320 -y 3 -x 3 -p 1 -q 1 -F 1");
  EXPECT_NEAR(answer.Of("ConvWinoFuryRxS<2-3>").time_ms / answer.Of("ConvWinoRageRxS<2-3>").time_ms, 1.44, 0.01);
}

TEST(Case, TheRock7409AnyArchitectureGetsAnAnswerWithANote) {
  EXPECT_THAT(Answer({.device = "gfx90c"}, kLayer).Notes(), ElementsAre(HasSubstr("borrows that of gfx906")));
  const Answer unknown({.device = "gfx1250"}, kLayer);
  EXPECT_EQ(unknown.Names(), Answer({.device = "gfx1201"}, kLayer).Names());
  EXPECT_THAT(unknown.Notes(), Contains("gfx1250 is not known; it borrows the rules and rates of gfx1201"));
}

TEST(Ranker, FollowsTheReleaseAndTheBuild) {
  for (const char* rocm : {"7.0", "7.2.1"}) {
    EXPECT_EQ(Answer(OnRocm("gfx1100", rocm), kLayer).ClauseAgainst(kGroup), "device_in_version");
  }
  Options options{.device = "gfx1100", .miopen_version = {3, 5}, .miopen_build = {.patch = 2}};
  EXPECT_THAT(Answer(options, kLayer).Names(), Contains(kGroup));
  options.miopen_build.has_ck = false;
  EXPECT_EQ(Answer(options, kLayer).ClauseAgainst(kGroup), "built_with_ck");
  const MiopenRelease release = Unwrap(MiopenOfRocm("7.2"));
  EXPECT_EQ(FormatVersion(release.version, release.build), "3.5.1");
  for (const char* rocm : {"4.5", "8.0", "seven"}) EXPECT_FALSE(MiopenOfRocm(rocm).ok()) << rocm;
}

TEST(Ranker, ASolverThatWasNeverMeasuredDoesNotWinOnAGuess) {
  const Ranker ranker = Unwrap(Ranker::Create({.device = "gfx1030", .miopen_version = {3, 5}}));
  std::mt19937_64 random(3);
  int held = 0;
  for (int i = 0; i < 1000; ++i) {
    const Ranking ranking = ranker.Rank(RandomConvolution(random)).value_or(Ranking());
    if (std::ranges::count(ranking, Source::kModel, &Solution::source) == 0) continue;
    EXPECT_THAT(ranking.front().solver->name, Not(HasSubstr("Mlir")));
    held += ranking.size() > 1 && ranking[1].held_behind == ranking.front().solver ? 1 : 0;
  }
  EXPECT_GT(held, 20);
}

TEST(Ranker, KeepsItsPromisesOnRandomProblems) {
  std::mt19937_64 random(5);
  for (const char* const device : {"gfx900", "gfx908", "gfx942", "gfx950", "gfx1030", "gfx1201"}) {
    const Ranker cached = Unwrap(Ranker::Create({.device = device}));
    const Ranker uncached = Unwrap(Ranker::Create({.device = device, .cache_entries = 0}));
    for (int i = 0; i < 300; ++i) {
      const Problem problem = RandomConvolution(random);
      const Ranking ranking = Unwrap(cached.Rank(problem));
      const Ranking fresh = Unwrap(uncached.Rank(problem));
      ASSERT_TRUE(Unwrap(cached.Rank(problem)) == ranking);
      ASSERT_TRUE(std::ranges::equal(ranking, fresh, {}, &Solution::time_ms, &Solution::time_ms));
      std::vector<double> times;
      for (const Solution& s : ranking) {
        if (s.held_behind == nullptr) times.push_back(s.time_ms);
      }
      ASSERT_TRUE(std::ranges::is_sorted(times));
      for (const Solution& s : ranking) {
        ASSERT_TRUE(LeastPossibleMs(problem, cached.device(), true) <= s.time_low_ms && s.time_low_ms <= s.time_ms &&
                    s.time_ms < s.time_high_ms && std::isfinite(s.time_high_ms))
            << device << " " << FormatKey(problem) << " " << s.solver->name;
      }
    }
  }
}

TEST(Ranker, TimeKeepsGrowingFarBeyondTheData) {
  double last_ms = 0;
  for (const char* const batch : {"1000", "10000", "1000000"}) {
    const double time_ms =
        Answer({.device = "gfx942"}, absl::StrFormat("%s -n %s", kLayer, batch)).Of("GemmFwdRest").time_ms;
    EXPECT_GT(time_ms, 4 * std::exchange(last_ms, time_ms));
  }
}

TEST(Ranker, ChoosesTheCatalogueByDeviceAndProblem) {
  const Ranker amd = Unwrap(Ranker::Create({.device = "mi300x"}));
  EXPECT_EQ(amd.catalog(Operation::kConvolution), "miopen");
  EXPECT_EQ(amd.catalog(Operation::kGemm), "native");
  EXPECT_EQ(Unwrap(Ranker::Create({.device = "h100"})).catalog(Operation::kConvolution), "native");
  EXPECT_THAT(ErrorOf(Ranker::Create({.device = "h100", .catalog = "miopen"})), HasSubstr("AMD devices only"));
  EXPECT_THAT(ErrorOf(Ranker::Create({.device = "mi300x", .miopen_version = {2, 2}})), HasSubstr("2.2 is not known"));
}

TEST(Ranker, ARuleFileKeepsAnIdThatANewerBuiltInSolverTook) {
  const auto create = [](int id) {
    const ScratchFolder folder;
    folder.Write("mine.yaml", absl::StrFormat("format: 1\nsolvers: [{name: Mine, id: %d, algorithm: Direct, "
                                              "needs_compile: false, require: [], estimate: 1}]\n",
                                              id));
    return Ranker::Create({.device = "mi300x", .rule_folders = {folder.path()}});
  };
  for (const int id : {186, 217, 220}) EXPECT_EQ(ErrorOf(create(id)), "no error");
  EXPECT_THAT(ErrorOf(create(85)), HasSubstr("id 85 already belongs to"));
}

TEST(Ranker, ARuleFileReplacesTheBuiltInOneOfItsName) {
  const ScratchFolder folder;
  folder.Write("naive.yaml",
               "format: 1\nsolvers:\n  - {name: Mine, id: 85, algorithm: Direct, needs_compile: false, require: "
               "[forward], estimate: 7}");
  const Answer answer({.device = "gfx942", .rule_folders = {folder.path()}}, kLayer);
  EXPECT_EQ(answer.Of("Mine").time_ms, 7);
  EXPECT_FALSE(answer.ranker.HasSolver(kNaive));
}

std::string GemmRules(std::string_view solver, std::string_view more = "estimate: 7, require: []") {
  return absl::StrFormat(
      "format: 1\nsolvers:\n  - {name: %s, id: 900, algorithm: GEMM, operation: gemm, needs_compile: false, %s}\n",
      solver, more);
}

constexpr const char* kGemm = "gemm-64x64x96-1-NN-FP16";

TEST(Catalogues, EachTakesTheRulesInItsSubfolderWhateverTheCaseOfTheirNames) {
  const ScratchFolder folder;
  folder.Write("native/RULES.YAML", GemmRules("Mine"));
  EXPECT_EQ(Answer({.device = "gfx942", .rule_folders = {folder.path()}}, kGemm).Of("Mine").time_ms, 7);
}

TEST(Catalogues, OnesOwnDescribesItself) {
  const ScratchFolder folder;
  folder.Write("mine/all.yaml",
               GemmRules("Mine") + "catalogue: {operations: [gemm], vendors: [Intel], variables: {GEMM: MY_GEMM}}");
  Options options{.device = "pvc", .catalog = "mine", .rule_folders = {folder.path()}};
  EXPECT_THAT(Answer(options, kGemm).Names(), ElementsAre("Mine"));
  options.environment = Environment(Environment::Variables{{"MY_GEMM", "0"}});
  EXPECT_THAT(Answer(options, kGemm).Names(), IsEmpty());
  options.device = "h100";
  EXPECT_THAT(ErrorOf(Ranker::Create(options)), HasSubstr("Intel devices only"));
}

TEST(Catalogues, MiopensVersionsAreTheReleasedConstant) {
  EXPECT_TRUE(std::ranges::equal(DefaultCatalogue(Operation::kConvolution, Vendor::kAmd).versions, kMiopenVersions));
}

TEST(Catalogues, EachConfigurationIsACandidate) {
  const ScratchFolder folder;
  folder.Write("mine/all.yaml", GemmRules("Tiled",
                                          "parameters: {tile: [32, 64], split: [1, 2]}, workspace: tile * split,\n"
                                          "     require: [fits: gemm_k % tile == 0], estimate: 8 / split"));
  const Options options{.device = "h100", .catalog = "mine", .rule_folders = {folder.path()}};
  const auto labels = [&](const Limits& limits) {
    std::vector<std::string> list;
    for (const Answer answer(options, kGemm, limits); const Solution& solution : answer.explanation.ranking) {
      list.push_back(absl::StrFormat("%s %s %d", solution.solver->name, solution.config, solution.workspace_bytes));
    }
    return list;
  };
  EXPECT_THAT(labels({}), ElementsAre("Tiled 32,2 64", "Tiled 32,1 32"));
  EXPECT_THAT(labels({.excluded = {"Tiled[32,2]"}}), ElementsAre("Tiled 32,1 32"));
  EXPECT_THAT(labels({.excluded = {"Tiled"}}), IsEmpty());
}

class InstalledRocm : public ::testing::Test {
 protected:
  InstalledRocm() {
    root_.Write("rocm/share/miopen/db/gfx942130.HIP.fdb.txt", Record(kLayer, kGroup, 0.07));
    root_.Write("home/.config/miopen/gfx942130.HIP.3_5_1_abc.ufdb.txt", Record(kLayer, kGroup, 0.06));
    root_.Write("home/other/gfx942130.HIP.3_5_1_abc.ufdb.txt", Record(kLayer, kGroup, 0.05));
    root_.Write("home/broken/gfx942130.HIP.3_5_1_abc.ufdb.txt", "junk");
  }

  Options With(Environment::Variables variables) const {
    variables.insert(
        {{"ROCM_PATH", root_.path() + "/rocm"}, {"HOME", root_.path() + "/home"}, {"MIOPEN_DEVICE_ARCH", "gfx942"}});
    return {.environment = Environment(std::move(variables))};
  }

  ScratchFolder root_;
};

TEST_F(InstalledRocm, PathsAndLayersAreHonoured) {
  const auto group = [&](Environment::Variables variables) {
    return Answer(With(std::move(variables)), kLayer).Of(kGroup);
  };
  EXPECT_EQ(group({}).time_ms, 0.06);
  EXPECT_EQ(group({{"MIOPEN_USER_DB_PATH", "~/other"}}).time_ms, 0.05);
  EXPECT_EQ(group({{"MIOPEN_USER_DB_PATH", "~/broken"}}).time_ms, 0.07);
  EXPECT_EQ(group({{"MIOPEN_DEBUG_DISABLE_USER_DB", "1"}}).time_ms, 0.07);
  EXPECT_EQ(group({{"MIOPEN_DEBUG_DISABLE_USER_DB", "1"}, {"MIOPEN_SYSTEM_DB_PATH", "/absent"}}).source,
            Source::kModel);
  EXPECT_EQ(
      group({{"MIOPEN_DEBUG_DISABLE_FIND_DB", "Yes"}, {"MIOPEN_DEBUG_ENABLE_AI_IMMED_MODE_FALLBACK", "0"}}).source,
      Source::kRule);
  EXPECT_THAT(Answer(With({{"MIOPEN_DEBUG_CONV_IMMED_FALLBACK", "0"}}), kLayer).Names(), ElementsAre(kGroup));
}

TEST_F(InstalledRocm, MiopensVariablesLeaveOtherCataloguesAlone) {
  Options options = With({{"MIOPEN_DEBUG_CONV_IMMED_FALLBACK", "0"}, {"MIOPEN_DEBUG_CONV_GEMM", "0"}});
  EXPECT_EQ(Answer(options, kGemm).Names(), Answer(With({}), kGemm).Names());
  options.catalog = "native";
  EXPECT_THAT(Answer(options, kLayer).Names(), Not(IsEmpty()));
}

TEST_F(InstalledRocm, SwitchesAreHonoured) {
  EXPECT_EQ(Answer(With({{"MIOPEN_DEBUG_CONV_IMPLICIT_GEMM", "off"}}), kLayer).ClauseAgainst(kGroup), "enabled");
  EXPECT_THAT(Answer(With({{"MIOPEN_DEBUG_CONVOLUTION_DETERMINISTIC", "1"}}), kLayer).Names(),
              Not(Contains(kAssembly)));
  EXPECT_EQ(Answer(With({{"MIOPEN_DEVICE_CU", "228"}}), kLayer).ranker.device().product, "mi300a");
  EXPECT_EQ(ErrorOf(Ranker::Create(With({{"MIOPEN_DEBUG_CONV_GEMM", "2"}}))),
            "MIOPEN_DEBUG_CONV_GEMM is '2', but must be 0 or 1");
}

TEST(Ranker, ReadsTheEnvironmentOnlyWhenAsked) {
  setenv("MIOPEN_DEBUG_CONV_GEMM", "0", 1);
  EXPECT_THAT(Answer({.device = "gfx942"}, kLayer).Names(), Contains("GemmFwdRest"));
  EXPECT_THAT(Answer({.device = "gfx942", .environment = Environment::OfThisProcess()}, kLayer).Names(),
              Not(Contains("GemmFwdRest")));
  unsetenv("MIOPEN_DEBUG_CONV_GEMM");
}

TEST(Ranker, ADatabaseNamesItsDeviceAndServesNoOther) {
  const std::string file = ScratchFolder().Write("gfx90a68.HIP.fdb.txt", Record(kLayer, kGroup, 0.05));
  const Answer own({.databases = {file}}, kLayer);
  EXPECT_EQ(own.ranker.device().Name(), "gfx90a:104");
  EXPECT_THAT(own.Notes(), IsEmpty());
  const Answer other({.device = "gfx942", .databases = {file}}, kLayer);
  EXPECT_EQ(other.Of(kGroup).source, Source::kModel);
  EXPECT_THAT(other.Notes(), ElementsAre(HasSubstr("is not used")));
}

}  // namespace
}  // namespace firstpick
