// The two pieces of text handling that are written by hand for speed, each beside the plain way.

#include <benchmark/benchmark.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "engine/db/record_parser.h"
#include "engine/io/json.h"

namespace firstpick {
namespace {

// As many as the times of a ranking with six solvers.
std::vector<double> Times() {
  std::vector<double> times(18);
  for (size_t i = 0; i < times.size(); ++i) times[i] = 0.00731 * std::pow(1.83, i);
  return times;
}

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

void TimesByJsonWriter(benchmark::State& state) {
  const std::vector<double> times = Times();
  std::string out;
  for (auto _ : state) {
    out.clear();
    JsonWriter(out).Array(times);
  }
}
BENCHMARK(TimesByJsonWriter);

void TimesByToChars(benchmark::State& state) {
  const std::vector<double> times = Times();
  std::array<char, 32> out{};
  for (auto _ : state) {
    for (const double time : times) {
      benchmark::DoNotOptimize(std::to_chars(out.begin(), out.end(), time, std::chars_format::general, 7));
    }
  }
}
BENCHMARK(TimesByToChars);

void TimesByJsonLibrary(benchmark::State& state) {
  const std::vector<double> times = Times();
  for (auto _ : state) benchmark::DoNotOptimize(nlohmann::json(times).dump());
}
BENCHMARK(TimesByJsonLibrary);

}  // namespace
}  // namespace firstpick

BENCHMARK_MAIN();
