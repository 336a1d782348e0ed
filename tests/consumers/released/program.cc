// Ranks and runs as docs/library.md shows. It prints each promise that does not hold.

#include <cstdio>
#include <cstdlib>
#include <string>

#include "firstpick/firstpick.h"
#include "firstpick/runner.h"

namespace fp = firstpick;

#define REQUIRE(promise)                                      \
  do {                                                        \
    if (!(promise)) {                                         \
      std::printf("line %d fails: %s\n", __LINE__, #promise); \
      std::exit(1);                                           \
    }                                                         \
  } while (false)

// The argument is the path of the CPU plugin.
int main(int, char** arguments) {
  const fp::Ranker ranker = fp::Ranker::Create({.device = "mi300x", .cache_entries = 16}).value();
  const fp::Problem layer = fp::ParseKey("64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F").value();
  REQUIRE(fp::ParseProblems("convfp16 -n 8 -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -p 1 -q 1 -F 1")->front() == layer);
  const fp::Ranking ranking = ranker.Rank(layer, {.max_workspace_bytes = 1 << 30}).value();
  REQUIRE(ranking.size() > 1 && ranker.Explain(layer, {.max_workspace_bytes = 1 << 30})->ranking == ranking);
  REQUIRE(fp::PickConfidence(ranking) > 0 && fp::Shortlist(ranking).front() == ranking.front());
  REQUIRE(fp::IsConfident({ranking.data(), 1}, ranker.device()));
  REQUIRE(ranker.NearestRecords(layer, 1).empty() && ranker.notes().empty());

  const std::string plugin = arguments[1];
  fp::Runner runner = fp::Runner::Create({.name = "cpu", .plugin_path = {plugin.substr(0, plugin.rfind('/'))}}).value();
  const fp::Pick pick = runner.Prepare(fp::Gemm{.m = 1, .n = 1, .k = 2}, {.max_workspace_bytes = 0}).value();
  alignas(16) float x[2] = {2, 3};
  alignas(16) float w[2] = {5, 7};
  alignas(16) float y[1] = {};
  REQUIRE(pick.plan->Run({x, w, y, nullptr, 0, nullptr}).ok() && runner.backend().Wait(nullptr).ok());
  REQUIRE(y[0] == 31);
}
