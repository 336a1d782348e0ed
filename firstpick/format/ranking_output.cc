#include "firstpick/format/ranking_output.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "engine/io/table.h"

namespace firstpick {

std::string DescribeSetting(const Ranker& ranker, Operation operation) {
  const Device& device = ranker.device();
  std::string text = device.Name();
  if (!device.product.empty()) absl::StrAppendFormat(&text, " (%s)", device.product);
  const CatalogueInfo& catalogue = ranker.catalogue_info(operation);
  if (!catalogue.IsVersioned()) return absl::StrFormat("%s, %s catalogue", text, catalogue.name);
  return absl::StrFormat("%s, %s %s", text, catalogue.library,
                         FormatVersion(ranker.miopen_version(), ranker.miopen_build()));
}

void AppendRankingTable(std::string& out, const Ranking& ranking) {
  Table table({">rank", "solver", ">id", ">time", ">80% from", ">to", ">workspace", "source"});
  int64_t rank = 0;
  std::string source;
  for (const Solution& solution : ranking) {
    source = NameOf(solution.source);
    if (!solution.borrowed_from.empty()) source.append(", borrowed from ").append(solution.borrowed_from);
    if (solution.held_behind != nullptr) source.append(", held back");
    const bool exact = solution.time_low_ms == solution.time_high_ms;
    table.AddRow({std::to_string(++rank), solution.solver->Label(), std::to_string(solution.solver->id),
                  FormatMilliseconds(solution.time_ms), exact ? "" : FormatMilliseconds(solution.time_low_ms),
                  exact ? "" : FormatMilliseconds(solution.time_high_ms), FormatBytes(solution.workspace_bytes),
                  source});
  }
  table.AppendTo(out);
}

std::string DescribeConfidence(double confidence) {
  // Only measurements, or the lack of a rival, are certain.
  const int64_t percent = std::min<int64_t>(std::lround(100 * confidence), confidence < 1 ? 99 : 100);
  return "The chance that the first is within 5% of the fastest is " + std::to_string(percent) + "%.";
}

void WriteSolutionFields(JsonWriter& json, const Solution& solution) {
  json.Field("solver", solution.solver->name);
  if (!solution.config.empty()) json.Field("config", solution.config);
  json.Field("id", solution.solver->id);
  json.Field("algorithm", NameOf(solution.solver->algorithm));
  json.Field("time_ms", solution.time_ms);
  json.Field("time_low_ms", solution.time_low_ms);
  json.Field("time_high_ms", solution.time_high_ms);
  json.Field("workspace_bytes", solution.workspace_bytes);
  json.Field("needs_compile", solution.solver->needs_compile);
  json.Field("source", NameOf(solution.source));
  if (!solution.borrowed_from.empty()) json.Field("borrowed_from", solution.borrowed_from);
  if (solution.held_behind != nullptr) json.Field("held_back", true);
}

void WriteRankingFields(JsonWriter& json, const Problem& problem, std::string_view device, const Ranking& ranking,
                        double confidence, std::span<const Config> configs) {
  json.Field("problem", FormatKey(problem));
  json.Field("device", device);
  json.Key("solutions").Objects(ranking, [&](const Solution& solution) {
    WriteSolutionFields(json, solution);
    const Config config = configs.empty() ? Config() : configs[static_cast<size_t>(&solution - ranking.data())];
    if (config.text.empty() || !solution.config.empty()) return;
    json.Field("config", config.text);
    json.Field("config_source", NameOf(config.source));
  });
  if (ranking.empty()) return;
  json.Field("pick_confidence", confidence);  // the released name
  json.Field("confidence", confidence);
}

}  // namespace firstpick
