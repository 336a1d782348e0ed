// The kernels for matrix units, with each maker's lane layout, on the emulated instructions.
#include <bit>
#include <map>
#include <random>

#include "backends/cpu/grid.h"
#include "backends/kernels/plan.h"
#include "engine/base/testing.h"

namespace firstpick {
namespace {

// Elements of BF16 or FP32 that are -1, 0 or 1, so that every sum is exact in either.
class Integers {
 public:
  Integers(int32_t type, int64_t count, std::mt19937& random) : halves_(type == FP_FP32 ? 2 : 1) {
    for (int64_t i = 0; i < count; ++i) {
      bits_.resize(bits_.size() + halves_);
      bits_.back() = static_cast<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(random() % 3) - 1) >> 16);
    }
  }

  void* data() { return bits_.data(); }
  float operator[](int64_t i) const {
    return std::bit_cast<float>(uint32_t{bits_.at(static_cast<size_t>(i + 1) * halves_ - 1)} << 16);
  }

 private:
  size_t halves_;
  std::vector<uint16_t> bits_;
};

void RunOn(const std::string& unit, const fp_problem& problem, const fp_solver& solver, Integers& x, Integers& w,
           Integers& y) {
  const kernels::Plan plan = kernels::MakePlan(problem, solver);
  std::vector<uint8_t> workspace(static_cast<size_t>(plan.workspace_bytes), 0xFF);
  fp_buffers buffers{};
  buffers.x = x.data(), buffers.w = w.data(), buffers.y = y.data(), buffers.workspace = workspace.data();
  cpu::GridRunner runner(1);
  for (const kernels::Launch& launch : plan.launches) {
    const cpu::Kernel kernel = cpu::FindKernel("on_" + unit + "_" + launch.ProgramName(), launch.kernel);
    ASSERT_NE(kernel, nullptr) << launch.program;
    const auto& [first, second, out] = launch.addresses;
    const std::array addresses = {first.In(buffers), second.In(buffers), out.In(buffers)};
    runner.Run({kernel, addresses.data(), launch.arguments.data(), static_cast<int>(launch.blocks)});
  }
}

struct Shape {
  int64_t m, n, k;
  bool transpose_a = false, transpose_b = false;
};

void ExpectExactProduct(const std::string& unit, const fp_solver& solver, const Shape& shape, int32_t type = FP_BF16) {
  const auto [m, n, k, transpose_a, transpose_b] = shape;
  fp_problem problem{};
  problem.operation = FP_GEMM, problem.type = type;
  problem.gemm_m = m, problem.gemm_n = n, problem.gemm_k = k, problem.gemm_batch = 1;
  problem.transpose_a = transpose_a, problem.transpose_b = transpose_b;
  std::mt19937 random(1);
  Integers a(type, m * k, random), b(type, k * n, random), c(type, m * n, random);
  RunOn(unit, problem, solver, a, b, c);
  for (int64_t i = 0; i < m * n; ++i) {
    const int64_t row = i / n, column = i % n;
    float sum = 0;
    for (int64_t j = 0; j < k; ++j) {
      sum += a[transpose_a ? j * m + row : row * k + j] * b[transpose_b ? column * k + j : j * n + column];
    }
    ASSERT_EQ(c[i], sum) << solver.name << "[" << solver.config << "] at " << row << ", " << column;
  }
}

fp_solver NamedSolver(const char* name, const char* config = "", int64_t workspace_bytes = 0) {
  return {sizeof(fp_solver), "native", name, 0, workspace_bytes, config};
}

class MatrixUnitTest : public testing::TestWithParam<std::string> {};

TEST_P(MatrixUnitTest, MultipliesWholeTiles) {
  ExpectExactProduct(GetParam(), NamedSolver("GemmPipelined", "32,128,0"), {37, 128, 40});
  ExpectExactProduct(GetParam(), NamedSolver("GemmPipelined", "64,64,0"), {72, 67, 72, true, true});
  ExpectExactProduct(GetParam(), NamedSolver("GemmPipelined", "128,128,0"), {128, 128, 40, false, true});
  if (GetParam() != "DPAS") ExpectExactProduct(GetParam(), NamedSolver("GemmMatrix"), {127, 65, 33});
}

// Of 6 tiles, 4 are whole, and the 6 steps of the others go to 3 blocks, one of which reaches into both.
TEST_P(MatrixUnitTest, SharesTheLastRoundAmongBlocks) {
  ExpectExactProduct(GetParam(), NamedSolver("GemmPipelined", "64,64,1", int64_t{4} * 8 * 64 * 64),
                     {136, 72, 136, true});
}

// Three taps over one row of pixels, padded at both ends.
TEST_P(MatrixUnitTest, SlidesAWindowForwardsAndForTheWeights) {
  constexpr int64_t kPixels = 70, kChannels = 24, kFilters = 16;
  for (const int32_t direction : {FP_FORWARD, FP_BACKWARD_WEIGHTS}) {
    fp_problem p{};
    p.type = FP_BF16, p.direction = direction, p.dims = 2, p.x_layout = p.w_layout = p.y_layout = FP_NHWC;
    p.n = p.groups = 1, p.c = kChannels, p.k = kFilters;
    for (auto* triple : {p.in, p.filter, p.out, p.stride, p.dilation}) std::fill_n(triple, 3, 1);
    p.in[2] = p.out[2] = kPixels, p.filter[2] = 3, p.pad[2] = 1;
    std::mt19937 random(1);
    Integers x(p.type, kPixels * kChannels, random), w(p.type, kFilters * 3 * kChannels, random);
    Integers y(p.type, kPixels * kFilters, random);
    RunOn(GetParam(), p, NamedSolver("ConvPipelined", "64,64,0"), x, w, y);
    std::map<int64_t, float> sums;
    for (int64_t in_y = 0; in_y < kPixels * kFilters; ++in_y) {
      for (int64_t step = 0; step < 3 * kChannels; ++step) {
        const int64_t in_x = (in_y / kFilters - 1) * kChannels + step, in_w = in_y % kFilters * 3 * kChannels + step;
        if (in_x < 0 || in_x >= kPixels * kChannels) continue;
        sums[direction == FP_FORWARD ? in_y : in_w] += x[in_x] * (direction == FP_FORWARD ? w[in_w] : y[in_y]);
      }
    }
    for (const auto& [at, sum] : sums) ASSERT_EQ((direction == FP_FORWARD ? y : w)[at], sum) << "at " << at;
  }
}

INSTANTIATE_TEST_SUITE_P(EachMaker, MatrixUnitTest, testing::Values("MMA", "MFMA", "WMMA_11", "WMMA_12", "DPAS"));

// The sum goes round the ring of stages.
TEST(WideTileTest, MultipliesWithAndWithoutBackgroundCopies) {
  ExpectExactProduct("MMA", NamedSolver("GemmPipelined", "128,256,0"), {120, 248, 264});
  ExpectExactProduct("MFMA", NamedSolver("GemmPipelined", "128,256,0"), {120, 248, 72});
}

TEST(VectorCoreTest, MultipliesFp32InEveryLayout) {
  for (const char* unit : {"MMA", "DPAS"}) {
    for (const int layout : {0, 1, 2, 3}) {
      ExpectExactProduct(unit, NamedSolver("GemmPipelined", "128,128,0"), {136, 120, 72, layout < 2, layout % 2 == 0},
                         FP_FP32);
    }
    ExpectExactProduct(unit, NamedSolver("GemmPipelined", "128,128,1", int64_t{3} * 8 * 128 * 128), {9, 136, 200},
                       FP_FP32);
  }
}

TEST(BlockLoadTest, FeedsIntelsInstruction) {
  ExpectExactProduct("DPAS", NamedSolver("GemmDpas"), {130, 136, 32});
  ExpectExactProduct("DPAS", NamedSolver("GemmDpas"), {9, 24, 64});
}

TEST(PlanTest, RefusesAConfigurationThatTheFamilyLacks) {
  for (const char* config : {"", "64,64", "64,32,0", "64,64,0 64,64,1"}) {
    EXPECT_THAT([&] { ExpectExactProduct("MMA", NamedSolver("GemmPipelined", config), {8, 8, 8}); },
                testing::ThrowsMessage<std::exception>(testing::HasSubstr("GemmPipelined has no configuration")));
  }
}

}  // namespace
}  // namespace firstpick
