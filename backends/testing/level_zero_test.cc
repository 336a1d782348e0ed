// What only Level Zero has, on the test driver.
#include <level_zero/ze_api.h>

#include "engine/base/testing.h"
#include "firstpick/runner.h"

namespace firstpick {
namespace {

BackendOptions LevelZero() { return {.name = "level-zero", .plugin_path = {"backends/level_zero"}}; }

TEST(LevelZeroTest, RunsInTheCallersContextAndList) {
  uint32_t one = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_command_list_handle_t list = nullptr;
  void* memory = nullptr;
  const ze_context_desc_t context_descriptor = {ZE_STRUCTURE_TYPE_CONTEXT_DESC, nullptr, 0};
  const ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, nullptr, 1, 0, 0, {}, {}};
  const ze_device_mem_alloc_desc_t allocation = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, nullptr, 0, 0};
  ASSERT_EQ(zeInit(0), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeDriverGet(&one, &driver), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeDeviceGet(driver, &one, &device), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeContextCreate(driver, &context_descriptor, &context), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeCommandListCreateImmediate(context, device, &queue, &list), ZE_RESULT_SUCCESS);
  ASSERT_EQ(zeMemAllocDevice(context, &allocation, 48, 16, device, &memory), ZE_RESULT_SUCCESS);
  // The validation layer is on: the driver itself would dereference this.
  ASSERT_EQ(zeContextCreate(driver, &context_descriptor, nullptr), ZE_RESULT_ERROR_INVALID_NULL_POINTER);

  BackendOptions options = LevelZero();
  options.native_context = context;
  EXPECT_THAT(ErrorOf(Runner::Create(options)), testing::HasSubstr("give both"));
  options.native_device = device;
  Runner runner = Unwrap(Runner::Create(options));
  EXPECT_EQ(runner.ranker().device().Name(), "pvc:56");
  const Pick pick = Unwrap(runner.PrepareSolver(Gemm{2, 2, 2}, "GemmGeneral"));

  std::array<float, 12> values = {1, 2, 3, 4, 5, 6, 7, 8};
  auto* const at = static_cast<float*>(memory);
  ASSERT_EQ(zeCommandListAppendMemoryCopy(list, at, values.data(), 32, nullptr, 0, nullptr), ZE_RESULT_SUCCESS);
  ASSERT_EQ(ErrorOf(pick.plan->Run({.x = at, .w = at + 4, .y = at + 8, .stream = list})), "no error");
  // The driver would refuse this copy had the run not put a barrier on this list.
  ASSERT_EQ(zeCommandListAppendMemoryCopy(list, values.data(), at + 8, 16, nullptr, 0, nullptr), ZE_RESULT_SUCCESS);
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 4), testing::ElementsAre(19, 22, 43, 50));
}

TEST(LevelZeroTest, ModuleThatDoesNotBuildGivesWayToTheNextSolver) {
  std::string warnings;
  Runner runner =
      Unwrap(Runner::Create(LevelZero(), {.use_model = false}, [&](std::string_view text) { warnings += text; }));
  const Gemm problem = {.m = 128, .n = 128, .k = 128, .type = DataType::kFp16};
  const Limits limits = {.max_workspace_bytes = 0,
                         .excluded = {"GemmTiled<128x128>", "GemmTiled<64x64>", "GemmTiled<128x16>"}};
  EXPECT_EQ(Unwrap(runner.Prepare(problem, limits)).solution.solver->name, "GemmGeneral");
  EXPECT_THAT(warnings, testing::HasSubstr("dropped GemmDpas: the driver cannot build dpas_fp16: PoCL cannot build"));
}

TEST(LevelZeroTest, BuiltModulesComeFromTheCache) {
  const ScratchFolder folder;
  BackendOptions options = LevelZero();
  options.cache_folder = folder.path();
  const auto prepare = [&] {
    Runner runner = Unwrap(Runner::Create(options));
    return ErrorOf(runner.PrepareSolver(Gemm{}, "GemmGeneral"));
  };
  EXPECT_EQ(prepare(), "no error");
  const std::string path = std::getenv("PATH");
  setenv("PATH", "/nonexistent", 1);  // the driver can no longer translate SPIR-V
  EXPECT_EQ(prepare(), "no error");
  options.cache_folder.clear();
  EXPECT_NE(prepare(), "no error");
  setenv("PATH", path.c_str(), 1);
}

}  // namespace
}  // namespace firstpick
