#include "output/comparison.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/table.h"
#include "firstpick/format/ranking_output.h"
#include "output/comparison_words.h"
#include "output/problem_words.h"
#include "output/report_findings.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Comparison;
using workload::DeviceTotal;

constexpr size_t kDifferencesShown = 5;

void AppendTotals(std::string& out, const Comparison& comparison) {
  Table table({"device", ">total", ">80% interval", ">ratio", "times are"});
  for (const DeviceTotal& total : comparison.devices) {
    table.AddRow({total.device().ExactName(), FormatDuration(total.total_ms), DescribeInterval(total),
                  absl::StrFormat("%.2f", total.total_ms / comparison.devices.front().total_ms),
                  DescribeSources(total)});
  }
  table.AppendTo(out);
}

void AppendDifferences(std::string& out, const Comparison& comparison, const DeviceTotal& slower) {
  const DeviceTotal& fastest = comparison.devices.front();
  double rest_ms = slower.total_ms - fastest.total_ms;
  absl::StrAppendFormat(&out, "\n%s against %s: %s\n", slower.device().ExactName(), fastest.device().ExactName(),
                        FormatDifference(rest_ms));
  Table table({">difference", '>' + slower.device().ExactName(), '>' + fastest.device().ExactName(), "problem"});
  const std::vector<size_t> problems = comparison.ByDifference(slower);
  for (const size_t i : std::span(problems).first(std::min(problems.size(), kDifferencesShown))) {
    const double there = comparison.TotalMs(slower, i);
    const double here = comparison.TotalMs(fastest, i);
    table.AddRow({FormatDifference(there - here), FormatDuration(there), FormatDuration(here),
                  DescribeLayer(comparison.log().problems[i])});
    rest_ms -= there - here;
  }
  if (problems.size() > kDifferencesShown) {
    table.AddRow(
        {FormatDifference(rest_ms), "", "",
         Counted(static_cast<int64_t>(problems.size() - kDifferencesShown), "other problem", "other problems")});
  }
  table.AppendTo(out);
}

void AppendList(std::string& out, std::string_view title, const std::vector<std::string>& items) {
  if (!items.empty()) absl::StrAppendFormat(&out, "\n%s\n", title);
  for (const std::string& item : items) AppendWrapped(out, "  - ", item);
}

void WriteDeviceFields(JsonWriter& json, const Comparison& comparison, const DeviceTotal& total) {
  json.Field("device", total.device().ExactName());
  json.Field("setting", DescribeSetting(total.work->ranker, Operation::kConvolution));
  json.Field("total_ms", total.total_ms);
  json.Field("total_low_ms", total.low_ms);
  json.Field("total_high_ms", total.high_ms);
  json.Field("ratio", total.total_ms / comparison.devices.front().total_ms);
  json.Key("tied_with").Array(comparison.devices, [&](const DeviceTotal& other) {
    if (&other != &total && !CanTellApart(total, other)) json.Value(other.device().ExactName());
  });
  json.Field("measured_ms", total.measured_ms);
  json.Field("rule_ms", total.rule_ms);
  json.Field("borrowed_ms", total.borrowed_ms);
  json.Key("borrowed_from").Array(total.lenders, [&](const auto& lender) { json.Value(lender.first); });
  json.Field("own_kernels_ms", total.own_kernels_ms);
  json.Field("misfits", total.misfits);
}

void WriteProblemFields(JsonWriter& json, const Comparison& comparison, size_t problem) {
  const workload::LoggedProblem& logged = comparison.log().problems[problem];
  json.Field("problem", FormatKey(logged.problem));
  json.Field("description", DescribeProblem(logged.problem));
  if (!logged.layers.empty()) json.Key("layers").Array(logged.layers);
  json.Field("calls", logged.calls);
  json.Field("compared", comparison.FitsAll(problem));
  json.Key("devices").Objects(comparison.devices, [&](const DeviceTotal& total) {
    json.Field("device", total.device().ExactName());
    const std::optional<Solution>& pick = total.placements[problem].pick;
    if (!pick) return json.Field("reason", WhyNoFit(total, problem));
    json.Field("total_ms", comparison.TotalMs(total, problem));
    WriteSolutionFields(json, *pick);
  });
}

// Those that do not fit, and then as they differ between the slowest device and the fastest.
std::vector<size_t> AllProblems(const Comparison& comparison) {
  std::vector<size_t> problems;
  for (size_t i = 0; i < comparison.log().problems.size(); ++i) {
    if (!comparison.FitsAll(i)) problems.push_back(i);
  }
  for (const size_t i : comparison.ByDifference(comparison.devices.back())) problems.push_back(i);
  return problems;
}

}  // namespace

std::string AsText(const Comparison& comparison) {
  std::string out =
      absl::StrFormat("%s, %s\n", comparison.log().path, CountProblems(std::ssize(comparison.log().problems)));
  for (const std::string& paragraph : Summarise(comparison)) AppendWrapped(out += '\n', "", paragraph);
  if (comparison.compared > 0) {
    AppendTotals(out += '\n', comparison);
    AppendList(out, "What the figures rest on", ListCaveats(comparison));
    for (const DeviceTotal& slower : std::span(comparison.devices).subspan(1))
      AppendDifferences(out, comparison, slower);
  }
  AppendList(out, "What does not fit", ListMisfits(comparison, kDifferencesShown));
  return out;
}

std::string AsJson(const Comparison& comparison) {
  return JsonLine([&](JsonWriter& json) {
    json.Key("summary").Array(Summarise(comparison));
    json.Key("caveats").Array(ListCaveats(comparison));
    json.Key("devices").Objects(comparison.devices,
                                [&](const DeviceTotal& total) { WriteDeviceFields(json, comparison, total); });
    json.Key("problems").Objects(AllProblems(comparison), [&](size_t i) { WriteProblemFields(json, comparison, i); });
  });
}

std::string AsCsv(const Comparison& comparison) {
  std::string out =
      "key,problem,calls,compared,device,total_ms,pick,time_ms,time_low_ms,time_high_ms,workspace_bytes,source,"
      "borrowed_from,reason\n";
  for (const size_t i : AllProblems(comparison)) {
    const workload::LoggedProblem& logged = comparison.log().problems[i];
    const std::string start =
        absl::StrFormat("%s,%s,%d,%d", FormatKey(logged.problem), CsvText(DescribeProblem(logged.problem)),
                        logged.calls, comparison.FitsAll(i));
    for (const DeviceTotal& total : comparison.devices) {
      absl::StrAppendFormat(&out, "%s,%s,", start, CsvText(total.device().ExactName()));
      if (const std::optional<Solution>& pick = total.placements[i].pick) {
        absl::StrAppendFormat(&out, "%g,%s,%g,%g,%g,%d,%s,%s,\n", comparison.TotalMs(total, i),
                              CsvText(pick->solver->Label()), pick->time_ms, pick->time_low_ms, pick->time_high_ms,
                              pick->workspace_bytes, NameOf(pick->source), CsvText(std::string(pick->borrowed_from)));
      } else {
        absl::StrAppendFormat(&out, ",,,,,,,,%s\n", CsvText(WhyNoFit(total, i)));
      }
    }
  }
  return out;
}

}  // namespace firstpick::output
