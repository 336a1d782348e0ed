// The two pieces of text handling that are written by hand for speed, each beside the plain way.

#include <benchmark/benchmark.h>

#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "engine/db/record_parser.h"
#include "engine/io/json.h"

namespace firstpick {
namespace {

// A space ahead of the first entry keeps a line off the quick path.
void ParseRecord(benchmark::State& state, const char* separator) {
  std::string text = absl::StrFormat("64-56-56-3x3-64-56-56-8-1x1-1x1-1x1-0-NCHW-FP16-F%s", separator);
  for (const char* const solver : {"GemmFwdRest", "ConvDirectNaiveConvFwd", "ConvBinWinogradRxSf3x2"}) {
    absl::StrAppendFormat(&text, "%s:0.0247331,3612672,miopenConvolutionFwdAlgoDirect;", solver);
  }
  text.pop_back();
  const SideFile none;
  RecordParser parser(none);
  for (auto _ : state) benchmark::DoNotOptimize(parser.Parse(LineOf(1, text)).entries.data());
}
BENCHMARK_CAPTURE(ParseRecord, quick_path, "=");
BENCHMARK_CAPTURE(ParseRecord, plain_path, "= ");

// About a line of `rank --json`.
constexpr std::array kTimes = {0.00731, 0.0133773, 0.02448046, 0.04479924, 0.08198261, 0.1500282};
constexpr std::array kTimeNames = {"time_ms", "time_low_ms", "time_high_ms"};
constexpr std::array kTextNames = {"solver", "algorithm", "source"};

void RankingByJsonWriter(benchmark::State& state) {
  std::string out;
  for (auto _ : state) {
    out.clear();
    JsonWriter json(out);
    json.Objects(kTimes, [&](double time) {
      for (const char* const name : kTextNames) json.Field(name, "ConvWinoRage");
      for (const char* const name : kTimeNames) json.Field(name, time);
      json.Field("workspace_bytes", 3612672);
    });
  }
}
BENCHMARK(RankingByJsonWriter);

void RankingByJsonDocument(benchmark::State& state) {
  for (auto _ : state) {
    nlohmann::ordered_json list;
    for (const double time : kTimes) {
      nlohmann::ordered_json& solution = list.emplace_back();
      for (const char* const name : kTextNames) solution[name] = "ConvWinoRage";
      for (const char* const name : kTimeNames) solution[name] = time;
      solution["workspace_bytes"] = 3612672;
    }
    benchmark::DoNotOptimize(list.dump());
  }
}
BENCHMARK(RankingByJsonDocument);

}  // namespace
}  // namespace firstpick

BENCHMARK_MAIN();
