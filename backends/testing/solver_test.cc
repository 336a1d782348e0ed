// Every native solver against the reference, on seeded random shapes, through a real plugin.
//
//   FIRSTPICK_TEST_BACKEND   the backend (default cpu); FIRSTPICK_PLUGIN_PATH, its plugin's folder
//   FIRSTPICK_TEST_CASES     shapes for each solver, type and direction (default 4)
//   FIRSTPICK_TEST_SEED      default 1
//   FIRSTPICK_TEST_ONE_TYPE  if set, each solver runs in one type only, for a driver that compiles slowly
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>

#include "engine/base/checked.h"
#include "engine/base/testing.h"
#include "engine/run/testbed.h"
#include "firstpick/runner.h"

namespace firstpick {
namespace {

std::string Setting(const char* name, const char* usual) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : usual;
}

// Small shapes that straddle the kernels' tiles, in families that reach each specialised solver.
class Shapes {
 public:
  Shapes(uint64_t seed, double most_flops) : random_(seed), most_flops_(most_flops) {}

  Problem Next() {
    while (true) {
      const auto type = static_cast<DataType>(Between(0, 2));
      const Problem problem = Between(0, 3) == 0 ? Problem(NextGemm(type)) : Problem(NextConvolution(type));
      if (Validate(problem).ok() && Flops(problem) < most_flops_) return problem;
    }
  }

  Gemm NextMixedGemm() {
    using enum DataType;
    const auto any = [&](std::initializer_list<DataType> types) {
      return types.begin()[Between(0, std::ssize(types) - 1)];
    };
    const auto input = [&] { return any({kFp32, kFp16, kBf16, kInt8, kFp8, kBf8, kFp8Fnuz, kBf8Fnuz}); };
    Gemm p = NextGemm(input());
    while (Flops(p) >= most_flops_) p = NextGemm(p.type);
    p.b_type = Toss() ? p.type : input();
    p.c_type = Toss() ? PlainForm(p).type : input();
    if (Toss()) p.bias = any({kFp32, kFp16, kBf16, kInt32});
    p.a_scale = static_cast<Scale>(Between(0, 2));
    p.b_scale = p.a_scale == Scale::kNone ? Scale::kNone : static_cast<Scale>(Between(0, 2));
    p.c_scale = Between(0, 3) == 0;
    if (Between(0, 2) == 0) {
      // The form that a matrix unit's 8-bit instructions take.
      p.type = any({kInt8, kFp8, kBf8});
      p.b_type = p.type == kInt8 ? kInt8 : any({kFp8, kBf8});
      p.k = 16 * CeilDiv(p.k, 16);
      p.transpose_a = p.column_major;
      p.transpose_b = !p.column_major;
    }
    return p;
  }

 private:
  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() >> 1) % (most - least + 1);
  }
  bool Toss() { return Between(0, 1) == 0; }
  int64_t Size(int64_t most, int64_t multiple) {
    return multiple * Between(1, std::max(multiple, Toss() ? most : 12 + most / 12) / multiple);
  }

  Gemm NextGemm(DataType type) {
    const int64_t multiple = Toss() ? 1 : 8;
    return {Size(300, multiple),
            Size(300, multiple),
            Size(1200, Toss() ? multiple : 32),
            Between(1, 2),
            type,
            Toss(),
            Toss(),
            Toss()};
  }

  Convolution NextConvolution(DataType type) {
    enum : uint8_t { kDepthwise, kPointwise, kThreeByThree };
    const int64_t family = Between(0, 5);
    // Hopper's copy engine unfolds only multiples of 64 channels.
    const int64_t multiple = Toss() ? 1 : Toss() ? 8 : 64;
    Convolution p;
    p.direction = static_cast<Direction>(Between(0, 2));
    p.dims = family != kThreeByThree && Between(0, 3) == 0 ? 3 : 2;
    p.n = Between(1, family == kPointwise ? 8 : 5);
    p.groups = family == kDepthwise ? Size(80, multiple) : family == kThreeByThree || Toss() ? 1 : Between(2, 4);
    const int64_t most_channels = family == kPointwise ? 900 : 150;
    p.c = p.groups * (family == kDepthwise ? 1 : Size(most_channels, multiple));
    p.k = p.groups * (family == kDepthwise ? 1 : Size(most_channels, multiple));
    for (const auto axis : {&Extent::w, &Extent::h, &Extent::d}) {
      if (axis == &Extent::d && p.dims == 2) continue;
      if (family == kThreeByThree) {
        p.filter.*axis = 3;
        p.pad.*axis = Between(0, 3);
      } else if (family != kPointwise) {
        p.filter.*axis = Between(1, family == kDepthwise && p.dims == 2 ? 9 : 4);
        p.pad.*axis = Between(0, 2);
        p.stride.*axis = Toss() ? 1 : Between(1, 3);
        p.dilation.*axis = Toss() ? 1 : Between(1, 3);
      }
      const int64_t reach = p.dilation.*axis * (p.filter.*axis - 1) + 1;
      p.in.*axis = std::max(Between(1, p.dims == 2 ? 20 : 8), reach - 2 * p.pad.*axis);
    }
    if (family == kDepthwise && Toss()) p.dilation = {1, 1, 1};
    if (family == kPointwise && multiple > 1) p.in.w = 8 * Between(1, 4);
    p.out = OutputExtent(p).value();
    const auto layout = [&] { return Toss() ? Layout::kNchw : Layout::kNhwc; };
    p.x = p.w = p.y = {.type = type, .layout = layout()};
    if (Between(0, 5) == 0) p.w.layout = layout(), p.y.layout = layout();
    return p;
  }

  std::mt19937_64 random_;
  double most_flops_;
};

class SolverTest : public testing::Test {
 protected:
  // The test driver poses as a PVC, but PoCL lacks its matrix instructions.
  bool CanRun(const Solver& solver) const {
    const Device& device = ranker_.device();
    if (backend_->info().product == "test driver on PoCL") return solver.architectures.empty();
    return solver.architectures.empty() || std::ranges::count(solver.architectures, device.architecture) > 0;
  }

  static bool IsLeftOut(const Solver& solver, DataType type) {
    return !Setting("FIRSTPICK_TEST_ONE_TYPE", "").empty() && solver.id % 3 != static_cast<int>(type);
  }

  absl::Status Check(const Problem& problem, const Solution& solution) {
    const absl::StatusOr<std::unique_ptr<Plan>> plan = backend_->Prepare(problem, "native", solution);
    if (!plan.ok()) return plan.status();
    Testbed testbed = Unwrap(Testbed::Create(*backend_, problem, Scrutiny::kThorough, seed_));
    return testbed.Verify(**plan, solution).status();
  }

  const uint64_t seed_ = std::stoull(Setting("FIRSTPICK_TEST_SEED", "1"));
  const BackendOptions options_ = {
      .name = Setting("FIRSTPICK_TEST_BACKEND", "cpu"),
      .plugin_path = {Setting("FIRSTPICK_PLUGIN_PATH", "."), "backends/cpu", "backends/level_zero"},
      .cache_folder = testing::TempDir() + "/firstpick-test-cache"};
  const std::unique_ptr<Backend> backend_ = Unwrap(OpenBackend(options_));
  const Ranker ranker_ =
      Unwrap(Ranker::Create({.device = backend_->info().architecture, .catalog = "native", .use_model = false}));
};

TEST_F(SolverTest, EverySolverMatchesTheReference) {
  const int quota = std::stoi(Setting("FIRSTPICK_TEST_CASES", "4"));
  std::map<std::tuple<const Solver*, DataType, Direction>, int> cases;
  std::map<std::string, int> runs;
  Shapes shapes(seed_, backend_->info().name == "hip" ? 2e8 : 2e7);
  for (int i = 0; i < 2000 * quota; ++i) {
    const Problem problem = shapes.Next();
    const DataType type = InputType(problem);
    const auto* const convolution = std::get_if<Convolution>(&problem);
    const Ranking ranking = Unwrap(ranker_.Rank(problem));
    ASSERT_TRUE(std::ranges::count(ranking, 0, &Solution::workspace_bytes) > 0) << FormatKey(problem);
    for (const Solution& solution : ranking) {
      if (!CanRun(*solution.solver) || IsLeftOut(*solution.solver, type)) continue;
      // A GEMM has no direction, so it takes all three shares.
      const Direction direction = convolution != nullptr ? convolution->direction : static_cast<Direction>(i % 3);
      if (++cases[{solution.solver, type, direction}] > quota) continue;
      ++runs[solution.solver->Label()];
      EXPECT_EQ(ErrorOf(Check(problem, solution)), "no error")
          << solution.solver->Label() << " on " << FormatKey(problem);
    }
  }
  int total = 0;
  for (const Solver& solver : ranker_.engine(Operation::kGemm).solvers()) {
    EXPECT_TRUE(!CanRun(solver) || runs[solver.Label()] >= quota)
        << solver.Label() << " ran " << runs[solver.Label()] << " times";
    total += runs[solver.Label()];
  }
  std::printf("%d runs on %s (%s)\n", total, backend_->info().product.c_str(), backend_->info().runtime.c_str());
}

TEST_F(SolverTest, HalfPrecisionGemmsOfEverySize) {
  std::vector<Gemm> cases = {{8, 16, 1024}, {16, 32, 1024}, {256, 256, 1024}};
  if (backend_->info().name == "hip") cases.push_back({4096, 4096, 4096});
  for (Gemm& gemm : cases) {
    gemm.type = DataType::kFp16;
    const Ranking ranking = Unwrap(ranker_.Rank(gemm));
    EXPECT_GE(ranking.size(), 4);
    for (const Solution& solution : ranking) {
      if (!CanRun(*solution.solver) || IsLeftOut(*solution.solver, gemm.type)) continue;
      EXPECT_EQ(ErrorOf(Check(gemm, solution)), "no error") << solution.solver->Label() << " on " << FormatKey(gemm);
    }
  }
}

TEST_F(SolverTest, MixedGemmsMatchTheReference) {
  std::vector<Problem> cases;
  for (const char* const key : {"gemm-70x33x2500-2-NT-INT8_cINT32_biasINT32", "gemm-40x24x300-1-TN-INT8_col_cINT32",
                                "gemm-90x33x1168-1-NT-FP8_bBF8_cFP16_biasFP16_saVector_sbVector_scTensor",
                                "gemm-90x36x144-1-NT-INT8_biasINT32_saVector_sbTensor", "gemm-8x72x48-2-NT-INT8_cINT32",
                                "gemm-64x48x512-1-TN-FP8FNUZ_col_cBF16_biasBF16_saVector_sbVector"}) {
    cases.push_back(Unwrap(ParseKey(key)));
  }
  Shapes shapes(seed_, 2e6);
  for (int i = 20 * std::stoi(Setting("FIRSTPICK_TEST_CASES", "4")); i > 0; --i)
    cases.emplace_back(shapes.NextMixedGemm());
  for (const Problem& problem : cases) {
    const Ranking ranking = Unwrap(ranker_.Rank(problem));
    EXPECT_FALSE(ranking.empty()) << FormatKey(problem);
    for (const Solution& solution : ranking) {
      const bool is_needed = solution.solver->name == "GemmSplitK";
      const DataType type = PlainForm(std::get<Gemm>(problem)).type;
      if (!CanRun(*solution.solver) || (!is_needed && IsLeftOut(*solution.solver, type))) continue;
      EXPECT_EQ(ErrorOf(Check(problem, solution)), "no error")
          << solution.solver->Label() << " on " << FormatKey(problem);
    }
  }
}

// The limits of each format are those of OCP's and AMD's specifications.
TEST_F(SolverTest, EightBitTypesHaveTheirPublishedValues) {
  Runner runner = Unwrap(Runner::Create(options_, {.catalog = "native"}));
  Backend& backend = runner.backend();
  const DeviceMemory memory = Unwrap(backend.Allocate(1 << 16));
  char* const at = memory.get();
  const auto run = [&](const Gemm& gemm, const void* x, const void* w, void* y) {
    const Pick pick = Unwrap(
        runner.PrepareSolver(gemm, SizeOf(gemm.types().c) == 4 && gemm.k == 1 ? "GemmTiled<64x64>" : "GemmSplitK"));
    absl::Status status = backend.Copy(CopyWay::kToDevice, at, x, gemm.m * gemm.k * SizeOf(gemm.type));
    status.Update(backend.Copy(CopyWay::kToDevice, at + 4096, w, gemm.k * SizeOf(gemm.types().b)));
    status.Update(pick.plan->Run({at, at + 4096, at + 8192, at + 16384, pick.solution.workspace_bytes}));
    status.Update(backend.Wait(nullptr));
    status.Update(backend.Copy(CopyWay::kToHost, y, at + 8192, gemm.m * SizeOf(gemm.types().c)));
    EXPECT_EQ(ErrorOf(status), "no error");
  };
  using enum DataType;
  const float one = 1;
  for (const auto& [type, least, largest, last] : {std::tuple(kFp8, 0x1p-9F, 448.0F, 0x7EU),
                                                   {kBf8, 0x1p-16F, 57344.0F, 0x7BU},
                                                   {kFp8Fnuz, 0x1p-10F, 240.0F, 0x7FU},
                                                   {kBf8Fnuz, 0x1p-17F, 57344.0F, 0x7FU}}) {
    std::array<uint8_t, 256> codes{}, again{};
    std::iota(codes.begin(), codes.end(), uint8_t{0});
    std::array<float, 256> values{};
    run({.m = 256, .type = type, .b_type = kFp32, .c_type = kFp32}, codes.data(), &one, values.data());
    EXPECT_EQ(values[1], least);
    EXPECT_EQ(values[last], largest);
    EXPECT_EQ(values[0x80 + last], -largest);
    EXPECT_TRUE(std::isnan(values[last == 0x7F ? 0x80 : 0x7F]));
    values[0] = 1e9F;
    run({.m = 256, .c_type = type}, values.data(), &one, again.data());
    EXPECT_EQ(again[0], last);
    for (size_t code = 1; code <= last; ++code) EXPECT_EQ(again[code] + again[0x80 + code], 0x80 + 2 * code);
  }
  // Odd, and beyond 2^24.
  const std::vector<int8_t> row(4095, 127);
  int32_t sum = 0;
  run({.k = 4095, .type = kInt8, .c_type = kInt32}, row.data(), row.data(), &sum);
  EXPECT_EQ(sum, 4095 * 127 * 127);
}

// With values worked by hand, so that the reference and the kernels cannot share a misreading of the layouts.
TEST_F(SolverTest, RunnerComputesOnTheCallersBuffers) {
  Runner runner = Unwrap(Runner::Create(options_, {.catalog = "native"}));
  Backend& backend = runner.backend();
  const auto run = [&](const Problem& problem, const std::vector<float>& x, const std::vector<float>& w) {
    const Pick pick = Unwrap(runner.Prepare(problem, {.max_workspace_bytes = 0}));
    const DeviceMemory memory = Unwrap(backend.Allocate(768));
    const Buffers buffers = {.x = memory.get(), .w = memory.get() + 256, .y = memory.get() + 512};
    std::vector<float> y(4);
    absl::Status status = backend.Copy(CopyWay::kToDevice, buffers.x, x.data(), 4 * std::ssize(x));
    status.Update(backend.Copy(CopyWay::kToDevice, buffers.w, w.data(), 4 * std::ssize(w)));
    status.Update(pick.plan->Run(buffers));
    status.Update(backend.Wait(nullptr));
    status.Update(backend.Copy(CopyWay::kToHost, y.data(), buffers.y, 16));
    EXPECT_EQ(ErrorOf(status), "no error");
    return y;
  };
  using testing::ElementsAre;
  const std::vector<float> x = {1, 2, 3, 4}, w = {5, 6, 7, 8};
  EXPECT_THAT(run(Gemm{2, 2, 2}, x, w), ElementsAre(19, 22, 43, 50));
  EXPECT_THAT(run(Gemm{.m = 2, .n = 2, .k = 2, .transpose_a = true}, x, w), ElementsAre(26, 30, 38, 44));
  EXPECT_THAT(run(Gemm{.m = 2, .n = 2, .k = 2, .column_major = true}, x, w), ElementsAre(23, 34, 31, 46));
  EXPECT_THAT(
      run(Unwrap(ParseKey("1-3-3-2x2-1-2-2-1-0x0-1x1-1x1-0-NCHW-FP32-F")), {1, 2, 3, 4, 5, 6, 7, 8, 9}, {1, 0, 0, 10}),
      ElementsAre(51, 62, 84, 95));
}

}  // namespace
}  // namespace firstpick
