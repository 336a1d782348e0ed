#include "output/answers.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "firstpick/format/explanation_output.h"
#include "firstpick/format/ranking_output.h"
#include "output/words.h"

namespace firstpick::output {

AnswerWriter::AnswerWriter(const workflows::Answerer& answerer, bool json)
    : answerer_(answerer),
      json_(json),
      device_(answerer.ranker().device().Name()),
      settings_{DescribeSetting(answerer.ranker(), Operation::kConvolution),
                DescribeSetting(answerer.ranker(), Operation::kGemm),
                DescribeSetting(answerer.ranker(), Operation::kDeclared)} {}

void AnswerWriter::Append(std::string& out, const Problem& problem, const workflows::Answer& answer) {
  if (json_) {
    JsonWriter json(out);
    return json.Object([&] {
      WriteRankingFields(json, problem, device_, answer.ranking, answer.confidence, answer.configs);
      if (const auto warning = workflows::MemoryWarning(problem, answer.ranking, answerer_.ranker().device())) {
        json.Field("warning", *warning);
      }
      if (answer.ranking.empty()) json.Field("reason", answerer_.WhyEmpty(problem));
    });
  }
  if (std::exchange(wrote_any_, true)) out += '\n';
  AppendKey(out, problem);
  out.append(" on ").append(settings_[static_cast<size_t>(OperationOf(problem))]) += '\n';
  if (answer.ranking.empty()) {
    absl::StrAppendFormat(&out, "No solution: %s. `firstpick explain` has the details.\n", answerer_.WhyEmpty(problem));
  } else {
    AppendRankingTable(out, answer.ranking);
    for (size_t i = 0; i < answer.configs.size(); ++i) {
      const auto& [text, source] = answer.configs[i];
      if (text.empty()) continue;
      absl::StrAppendFormat(&out, "Configuration of %s (%s):\n  %s\n", answer.ranking[i].solver->name, NameOf(source),
                            std::ranges::all_of(text, absl::ascii_isprint) ? std::string(text) : Quoted(text));
    }
    out.append(DescribeConfidence(answer.confidence)) += '\n';
  }
}

std::string BadLineAsJson(int64_t line, std::string_view cause) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("line", line);
    json.Field("error", cause);
  });
}

std::string ExplanationsAsText(const Ranker& ranker, std::span<const workflows::Explained> all) {
  std::string out;
  for (const auto& [problem, explanation, nearest] : all) {
    out.append(out.empty() ? "" : "\n").append(FormatExplanation(ranker, problem, explanation, nearest));
  }
  return out;
}

std::string ExplanationsAsJson(const Ranker& ranker, std::span<const workflows::Explained> all) {
  std::string out;
  for (const workflows::Explained& each : all) {
    out += JsonLine(
        [&](JsonWriter& json) { WriteExplanationFields(json, ranker, each.problem, each.explanation, each.nearest); });
  }
  return out;
}

}  // namespace firstpick::output
