// Uses the C++ interface as commit 590fad6 released it. It prints each promise that does not hold.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "backends/loader/loader.h"
#include "engine/problem/device.h"
#include "engine/problem/device_table.h"
#include "engine/problem/driver_command.h"
#include "engine/problem/key.h"
#include "engine/problem/problem.h"
#include "engine/problem/solution.h"
#include "engine/problem/version.h"
#include "engine/rank/confidence.h"
#include "engine/rank/explanation.h"
#include "engine/rank/limits.h"
#include "engine/rank/nearest_measured.h"
#include "engine/run/backend.h"
#include "engine/run/first_use.h"
#include "firstpick/environment.h"
#include "firstpick/firstpick.h"
#include "firstpick/options.h"
#include "firstpick/runner.h"

namespace fp = firstpick;

namespace {

#define REQUIRE(promise)                                      \
  do {                                                        \
    if (!(promise)) {                                         \
      std::printf("line %d fails: %s\n", __LINE__, #promise); \
      std::exit(1);                                           \
    }                                                         \
  } while (false)

constexpr const char* kKey = "64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F";

void StateProblems() {
  const fp::Tensor half{fp::DataType::kFp16, fp::Layout::kNchw};
  fp::Convolution layer{.n = 8, .c = 64, .k = 64, .in = {1, 56, 56}, .filter = {1, 3, 3}, .pad = {0, 1, 1}};
  layer.x = layer.w = layer.y = half;
  layer.out = fp::OutputExtent(layer).value();
  REQUIRE(fp::Validate(layer).ok() && fp::FormatKey(layer) == kKey);
  REQUIRE(fp::ParseProblems(fp::FormatDriverCommand(layer).value())->front() == fp::ParseKey(kKey).value());
  REQUIRE(fp::Hash(layer) == fp::Hash(fp::ParseKey(kKey).value()));
  REQUIRE(fp::LayoutName(fp::ParseLayout("NDHWC", 3).value(), 2) == "NHWC");

  const fp::Gemm product{2, 3, 4, 5, fp::DataType::kBf16, true, false, true};
  std::string key;
  fp::AppendKey(key, product);
  REQUIRE(key == "gemm-2x3x4-5-TN-BF16_col" && fp::RowMajor(product).m == 3);
  REQUIRE(fp::Flops(product) == 240 && fp::TensorBytes(product) == 260);
  REQUIRE(fp::SizeOf(fp::InputType(product)) == 2 && fp::OperationOf(product) == fp::Operation::kGemm);
}

void NameDevices() {
  const fp::DeviceTable table = fp::DeviceTable::BuiltIn().value();
  const fp::Device device = table.Find("gfx942130").value();
  const fp::Problem problem = fp::ParseKey(kKey).value();
  REQUIRE(device.Name() == "gfx942:304" && device.ExactName() == "mi300x" && device.units == 304);
  REQUIRE(device.vendor == fp::Vendor::kAmd && device.Has(fp::Feature::kMfma));
  REQUIRE(fp::DatabaseBaseName(device) == "gfx942130" && !table.products().empty() && !table.architectures().empty());
  REQUIRE(fp::RooflineMs(problem, device) > 0 && fp::LeastPossibleMs(problem, device, false) > 0);
  REQUIRE(device.MatrixFlops(problem) > device.VectorFlops(problem));

  const auto [major_number, minor_number] = fp::ParseVersion("3.5").value();
  REQUIRE(fp::FormatVersion({major_number, minor_number}) == "3.5" && fp::kMiopenVersions.front().major_number == 2);
}

void RankAndExplain() {
  const fp::Environment environment(fp::Environment::Variables{{"MIOPEN_DEBUG_CONV_WINOGRAD", "0"}});
  REQUIRE(environment.Switch("MIOPEN_DEBUG_CONV_WINOGRAD").value() == false && environment.Text("HOME").empty());
  const fp::Options options{.device = "mi300x",
                            .catalog = "miopen",
                            .miopen_version = {3, 5},
                            .rule_folders = {},
                            .databases = {},
                            .use_databases = false,
                            .model_file = {},
                            .use_model = true,
                            .environment = environment,
                            .cache_entries = 16};
  const fp::Ranker ranker = fp::Ranker::Create(options).value();
  const fp::Problem problem = fp::ParseKey(kKey).value();
  REQUIRE(ranker.catalog(fp::Operation::kConvolution) == "miopen" && ranker.miopen_version().minor_number == 5);
  REQUIRE(ranker.HasSolver("GemmFwdRest") && !ranker.CheckSolverName("GemmFwdRests").ok());
  REQUIRE(ranker.device().architecture == "gfx942" && ranker.NearestRecords(problem, 1).empty());
  REQUIRE(!ranker.engine(fp::Operation::kConvolution).solvers().empty());
  for (const std::string& note : ranker.notes()) REQUIRE(!note.empty());

  const fp::Limits limits{.max_workspace_bytes = 1 << 30,
                          .deterministic = false,
                          .no_compile = false,
                          .excluded = {"ConvDirectNaiveConvFwd"},
                          .measured_only = false,
                          .max_solutions = 10};
  const fp::Ranking ranking = ranker.Rank(problem, limits).value();
  REQUIRE(ranking.size() > 1 && fp::PickConfidence(ranking) > 0 && fp::Shortlist(ranking).front() == ranking.front());
  for (const fp::Solution& solution : ranking) {
    REQUIRE(limits.Allows(solution) && solution.solver->algorithm != fp::Algorithm::kWinograd);
    REQUIRE(solution.time_low_ms <= solution.time_ms && solution.time_ms <= solution.time_high_ms);
    REQUIRE(!fp::IsMeasured(solution.source) && !fp::NameOf(solution.source).empty() && solution.solver->id > 0);
  }
  REQUIRE(fp::SolutionOf(ranker, problem, "GemmFwdRest")->workspace_bytes == 3'612'672);

  const fp::Explanation why = ranker.Explain(problem, limits).value();
  REQUIRE(why.ranking == ranking && why.unlimited_pick && why.costs.back().limit == fp::Limit::kExclude);
  for (const fp::SolverTrace& trace : why.solvers) {
    REQUIRE(trace.rejection ? !trace.rejection->clause.empty() : trace.rank > 0 || !trace.removed_by.empty());
    REQUIRE(trace.measurements.empty() && trace.held_behind == nullptr);
  }
}

void RunOnTheCpu(const std::string& plugin_folder) {
  const fp::BackendOptions backend{.name = "cpu", .plugin_path = {plugin_folder}};
  REQUIRE(fp::OpenBackend(backend).value()->info().name == "cpu");
  fp::Runner runner = fp::Runner::Create(backend, {}, [](std::string_view) {}).value();
  const fp::Problem problem = fp::Gemm{.m = 1, .n = 1, .k = 2};
  REQUIRE(fp::CheckRunnable(problem).ok() && runner.CatalogueOf(problem) == "native");
  const fp::Pick best = runner.Prepare(problem).value();
  const fp::Pick pick = runner.PrepareSolver(problem, best.solution.solver->name).value();

  alignas(16) float x[2] = {2, 3};
  alignas(16) float w[2] = {5, 7};
  alignas(16) float y[1] = {};
  const int64_t bytes = pick.solution.workspace_bytes;
  const fp::DeviceMemory workspace = runner.backend().Allocate(bytes + 16).value();
  REQUIRE(pick.plan->Run({x, w, y, workspace.get(), bytes, nullptr}).ok() && runner.backend().Wait(nullptr).ok());
  REQUIRE(y[0] == 31);
}

}  // namespace

// The argument is the path of the CPU plugin.
int main(int, char** arguments) {
  const std::string plugin = arguments[1];
  StateProblems();
  NameDevices();
  RankAndExplain();
  RunOnTheCpu(plugin.substr(0, plugin.rfind('/')));
  std::puts("The released interface works.");
}
