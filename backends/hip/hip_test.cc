// The HIP plugin's AMD side, on a stand-in runtime; and that every plan uses exactly the workspace that its rule
// states.
#include <dlfcn.h>

#include <random>
#include <set>

#include "backends/loader/loader.h"
#include "engine/base/testing.h"
#include "engine/io/file.h"
#include "firstpick/firstpick.h"

namespace firstpick {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Gemm kGemm = {.m = 16, .n = 32, .k = 1024, .type = DataType::kFp16};

Ranker NativeRanker(const std::string& device) {
  return Unwrap(Ranker::Create({.device = device, .catalog = "native", .use_model = false}));
}

class HipTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Backend>> Open(int ordinal = 0) const {
    return OpenBackend(
        {.name = "hip", .plugin_path = {"backends/hip"}, .ordinal = ordinal, .cache_folder = cache_.path()});
  }

  template <typename Function>
  Function* Symbol(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(stand_in_, name));
  }

  std::string TakeLog() const {
    std::string log;
    Symbol<void(std::string*)>("TakeStandInLog")(&log);
    return log;
  }

  absl::StatusOr<std::unique_ptr<Plan>> Prepare(Backend& backend, const Problem& problem, std::string_view name) const {
    for (const Solution& solution : Unwrap(ranker_.Rank(problem))) {
      if (solution.solver->name == name) return backend.Prepare(problem, "native", solution);
    }
    return absl::NotFoundError("not applicable");
  }

  void SetUp() override {
    ASSERT_NE(stand_in_, nullptr);
    TakeLog();
  }

  void* const stand_in_ = dlopen("backends/hip/libamdhip64.so.7", RTLD_NOW);
  const ScratchFolder cache_;
  const Ranker ranker_ = NativeRanker("gfx942");
};

TEST_F(HipTest, DescribesTheDevice) {
  const std::unique_ptr<Backend> backend = Unwrap(Open());
  EXPECT_EQ(backend->info().architecture, "gfx942");
  EXPECT_EQ(backend->info().units, 304);
  EXPECT_EQ(backend->info().runtime, "HIP 7.1");
  EXPECT_EQ(Unwrap(Open(1))->info().architecture, "gfx1030");
  EXPECT_THAT(ErrorOf(Open(9)), HasSubstr("AMD: there is no GPU 9 among 2"));
}

TEST_F(HipTest, MovesMemory) {
  const std::unique_ptr<Backend> backend = Unwrap(Open());
  const DeviceMemory memory = Unwrap(backend->Allocate(6));
  std::string text(6, ' ');
  absl::Status status = backend->Fill(memory.get(), '-', 6);
  status.Update(backend->Copy(CopyWay::kToDevice, memory.get(), "ab", 2));
  status.Update(backend->Copy(CopyWay::kWithinDevice, memory.get() + 4, memory.get(), 2));
  status.Update(backend->Copy(CopyWay::kToHost, text.data(), memory.get(), 6));
  EXPECT_EQ(ErrorOf(status), "no error");
  EXPECT_EQ(text, "ab--ab");
  EXPECT_TRUE(absl::IsResourceExhausted(backend->Allocate(int64_t{1} << 31).status()));
}

TEST_F(HipTest, RunsOnItsOwnDeviceAndTheCallersStream) {
  const std::unique_ptr<Backend> backend = Unwrap(Open(1));
  const std::unique_ptr<Plan> plan = Unwrap(Prepare(*backend, kGemm, "GemmSplitK"));
  const DeviceMemory memory = Unwrap(backend->Allocate(1 << 20));
  char* const any = memory.get();
  TakeLog();
  EXPECT_EQ(ErrorOf(plan->Run({any, any, any, any, 1 << 20, any})), "no error");
  EXPECT_EQ(TakeLog(), "Tiled on GPU 1 and a stream; Reduce on GPU 1 and a stream; ");
  int current = -1;
  Symbol<int(int*)>("hipGetDevice")(&current);
  EXPECT_EQ(current, 0);

  std::vector<double> milliseconds(3);
  EXPECT_EQ(ErrorOf(plan->Time({any, any, any, any, 1 << 20}, milliseconds)), "no error");
  EXPECT_THAT(milliseconds, ElementsAre(2, 2, 2));
}

TEST_F(HipTest, CompilesOnceForAllShapesAndProcessesUnlessTheCacheIsDamaged) {
  const auto log_of_two_shapes = [&](int ordinal) {
    const std::unique_ptr<Backend> backend = Unwrap(Open(ordinal));
    for (const int64_t m : {3, 500}) Unwrap(Prepare(*backend, Gemm{m, 7, 9}, "GemmTiled<64x64>"));
    return TakeLog();
  };
  const std::string compiled = "compile --gpu-architecture=gfx942:sramecc+:xnack-; ";
  EXPECT_EQ(log_of_two_shapes(0), compiled);
  EXPECT_EQ(log_of_two_shapes(0), "");

  const std::string path = Unwrap(ListFolder(Unwrap(ListFolder(cache_.path())).at(0))).at(0);
  const std::string whole = Unwrap(ReadFile(path, 1 << 20));
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() - 9), "x" + whole.substr(1)}) {
    ASSERT_EQ(ErrorOf(WriteFileAtomically(path, damaged)), "no error");
    EXPECT_EQ(log_of_two_shapes(0), compiled);
  }
  EXPECT_EQ(log_of_two_shapes(1), "compile --gpu-architecture=gfx1030; ");
}

TEST_F(HipTest, RefusesWhatItCannotBuild) {
  const std::unique_ptr<Backend> backend = Unwrap(Open(1));
  const absl::Status status = Prepare(*backend, kGemm, "GemmMatrix").status();
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  EXPECT_THAT(ErrorOf(status), HasSubstr("error: no such target"));

  Solver solver;
  solver.name = "GemmDpas";
  EXPECT_THAT(ErrorOf(backend->Prepare(kGemm, "native", {.solver = &solver})), HasSubstr("is not written for HIP"));
  solver.name = "ConvDirect";
  EXPECT_THAT(ErrorOf(backend->Prepare(kGemm, "native", {.solver = &solver})), HasSubstr("no GEMM kernel for"));
}

// Up to sizes that no test could run.
Problem RandomProblem(std::mt19937& random) {
  const auto one_of = [&](std::initializer_list<int64_t> values) { return values.begin()[random() % values.size()]; };
  const auto size = [&] { return one_of({1, 1, 3, 8, 24, 64, 130, 512, 1000, 4096}); };
  const auto type = static_cast<DataType>(random() % 3);
  if (random() % 4 == 0) {
    Gemm gemm = {size(), size(), size(), one_of({1, 7}), type, random() % 3 == 0, random() % 3 != 0};
    if (random() % 2 == 0) return gemm;
    using enum DataType;
    const auto any = [&](std::initializer_list<DataType> types) { return types.begin()[random() % types.size()]; };
    gemm.type = any({kFp16, kInt8, kFp8, kFp8Fnuz});
    gemm.b_type = any({gemm.type, gemm.type, kBf8});
    gemm.c_type = any({kFp32, kFp16, kBf16, kInt32, kFp8, kFp8Fnuz});
    gemm.a_scale = static_cast<Scale>(random() % 3);
    return gemm;
  }
  Convolution p{.n = one_of({1, 5, 256}), .groups = one_of({1, 1, 1, 6, 32}), .dims = 2};
  if (random() % 4 == 0) p.dims = 3;
  const bool depthwise = random() % 8 == 0;
  p.c = p.groups * (depthwise ? 1 : size());
  p.k = p.groups * (depthwise ? 1 : size());
  p.direction = static_cast<Direction>(random() % 3);
  const int64_t filter = one_of({1, 3, 4}), stride = one_of({1, 1, 2});
  for (const auto axis : {&Extent::w, &Extent::h, &Extent::d}) {
    if (axis == &Extent::d && p.dims == 2) continue;
    p.in.*axis = one_of({1, 7, 56, 600}), p.filter.*axis = filter, p.stride.*axis = stride, p.pad.*axis = filter / 2;
  }
  p.out = OutputExtent(p).value();
  for (Tensor* tensor : {&p.x, &p.w, &p.y}) *tensor = {type, random() % 3 == 0 ? Layout::kNhwc : Layout::kNchw};
  return p;
}

TEST_F(HipTest, EveryPlanTakesExactlyTheWorkspaceOfItsRule) {
  const std::unique_ptr<Backend> backend = Unwrap(Open());
  const Ranker hopper = NativeRanker("h100");
  std::mt19937 random(1);
  std::set<std::string> seen;
  for (int i = 0; i < 4000 && !HasFailure(); ++i) {
    const Problem problem = RandomProblem(random);
    for (Solution solution : Unwrap(hopper.Rank(problem))) {
      SCOPED_TRACE(solution.solver->name + " on " + FormatKey(problem));
      seen.insert(solution.solver->name);
      EXPECT_EQ(ErrorOf(backend->Prepare(problem, "native", solution)), "no error");
      // Stream-K shares the work among as many blocks as its workspace has room for.
      const bool streams = solution.solver->name.ends_with("Pipelined") && solution.config.ends_with(",1");
      if (streams || solution.workspace_bytes-- == 0) continue;
      EXPECT_THAT(ErrorOf(backend->Prepare(problem, "native", solution)), HasSubstr("bytes of workspace"));
    }
  }
  for (const Solver& solver : hopper.engine(Operation::kGemm).solvers()) {
    EXPECT_TRUE(seen.contains(solver.name) || solver.name == "GemmDpas") << solver.name;
  }
}

}  // namespace
}  // namespace firstpick
