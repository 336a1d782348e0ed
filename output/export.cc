#include "output/export.h"

#include "absl/strings/str_format.h"
#include "engine/base/text.h"
#include "firstpick/format/ranking_output.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workload::Outcome;

std::string AdviseOnNothing(const workload::Exported& exported) {
  if (exported.Count(Outcome::kToTune) > 0) {
    return "\nNo record was written, so MIOpen will search as before. Add --all to write the unsure picks too.\n";
  }
  if (exported.Count(Outcome::kToMeasure) > 0) return "\nNo record was written, so MIOpen will search as before.\n";
  return "\nNo record was written, as none of these problems can use a new one. `firstpick report` shows where the "
         "time goes.\n";
}

}  // namespace

std::string AsText(const workload::Exported& exported) {
  const workload::Workload& work = *exported.work;
  const auto problems = [&](Outcome outcome) { return Counted(exported.Count(outcome), "problem", "problems"); };
  std::string out = absl::StrFormat("Exported %s of %d for %s\n", problems(Outcome::kExported),
                                    exported.outcomes.size(), DescribeSetting(work.ranker, Operation::kConvolution));
  const auto add = [&](Outcome outcome, const std::string& text) {
    if (exported.Count(outcome) > 0) absl::StrAppendFormat(&out, "  %s %s\n", problems(outcome), text);
  };
  add(Outcome::kExported, "predicted in " + exported.db_path);
  add(Outcome::kToTune, "left to tune in " + exported.tune_path + ": the pick is not sure (--all exports those too)");
  add(Outcome::kToMeasure, "left to measure in " + exported.tune_path + ": MIOpen may have a far faster solver");
  add(Outcome::kHasRecord, "with a record already");
  add(Outcome::kNoSolver, "with no solver within the limits");
  add(Outcome::kNotConvolution, "for which MIOpen keeps no record");
  if (exported.Count(Outcome::kExported) == 0) out += AdviseOnNothing(exported);
  if (exported.Count(Outcome::kExported) + exported.CountLeftToTune() == 0) return out;
  absl::StrAppendFormat(&out,
                        "\nFor MIOpen to read the folder, even its usual one if your home is on a network:\n  export "
                        "MIOPEN_USER_DB_PATH=%s\n",
                        ShellWord(exported.folder));
  if (exported.CountLeftToTune() > 0) {
    absl::StrAppendFormat(&out, "To measure the unsure problems, on the GPU:\n  sh %s\n",
                          ShellWord(exported.tune_path));
  }
  return out +
         "\nPyTorch ignores these records under torch.backends.cudnn.benchmark = True, and they cover only these "
         "sizes.\n"
         "`export` is the way on Windows. On Linux, `firstpick exec -- PROGRAM` has neither limit.\n";
}

std::string AsJson(const workload::Exported& exported) {
  const workload::Workload& work = *exported.work;
  const auto path_if = [](int64_t count, const std::string& path) {
    return count > 0 ? std::optional(path) : std::nullopt;
  };
  return JsonLine([&](JsonWriter& json) {
    json.Field("device", work.ranker.device().Name());
    json.Field("miopen_version", FormatVersion(work.ranker.miopen_version()));
    json.Key("environment").Object([&] { json.Field("MIOPEN_USER_DB_PATH", exported.folder); });
    json.Field("file", path_if(exported.Count(Outcome::kExported), exported.db_path));
    json.Field("tune_file", path_if(exported.CountLeftToTune(), exported.tune_path));
    json.Field("exported", exported.Count(Outcome::kExported));
    json.Field("to_tune", exported.CountLeftToTune());
    json.Field("product", work.ranker.device().product);
    size_t index = 0;
    json.Key("problems").Objects(work.diagnosis.problems, [&](const workload::ProblemDiagnosis& problem) {
      json.Field("problem", FormatKey(problem.logged->problem));
      json.Field("outcome", workload::kOutcomeNames[static_cast<size_t>(exported.outcomes[index++])]);
    });
  });
}

std::string UndoAsText(int64_t removed, const std::string& folder) {
  return absl::StrFormat("Removed %s from %s\n", Counted(removed, "predicted record", "predicted records"), folder);
}

std::string UndoAsJson(int64_t removed) {
  return JsonLine([&](JsonWriter& json) { json.Field("removed", removed); });
}

}  // namespace firstpick::output
