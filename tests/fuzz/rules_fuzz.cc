#include <algorithm>
#include <cmath>

#include "engine/device/device_table.h"
#include "engine/io/yaml.h"
#include "rules/language/bound_rules.h"
#include "tests/fuzz/fuzz.h"

namespace firstpick::fuzz {
namespace {

// The flat program and the folding that explains it are two evaluators of one language.
void CheckEvaluatorsAgree(const Rules& rules, const Problem& problem) {
  Candidates admitted;
  rules.Admit(problem, admitted);
  const std::vector<std::optional<Rejection>> rejections = rules.Judge(problem);
  Require(std::cmp_equal(admitted.size(), std::ranges::count(rejections, false, &std::optional<Rejection>::has_value)),
          "a solver is admitted or rejected");
  for (const Candidate& candidate : admitted) {
    Require(!rejections[candidate.solver], "no solver is both");
    Require(candidate.workspace_bytes >= kWorkspaceFromRecord, "workspace is a size");
    const double estimate_ms = rules.EstimateMs(problem, candidate.solver);
    Require(estimate_ms > 0 && std::isfinite(estimate_ms), "an estimate is a time");
  }
}

}  // namespace

bool Check(std::string_view input) {
  static const DeviceTable devices = Must(DeviceTable::BuiltIn());
  const std::string path = Save("rules.yaml", input);
  absl::StatusOr<Document> document = ReadYaml(path);
  if (!document.ok()) return Refused(document.status(), path);
  const auto catalogue = rules::Catalogue::Compile({}, {*std::move(document)}, devices.architectures());
  if (!catalogue.ok()) return Refused(catalogue.status(), path);

  const std::unique_ptr<const Rules> rules = rules::BindRules(*catalogue, Must(devices.Find("mi300x")), {3, 5});
  for (const char* const text : {"convfp16 -n 8 -c 64 -k 64 -F 3", "convint8 -_ 3 -n 4000000000 -F 1", "gemm"}) {
    for (const Problem& problem : Must(ParseProblems(text))) CheckEvaluatorsAgree(*rules, problem);
  }
  for (const char* const key : {"softmax:n8-w64-causal_window-FP16", "softmax:n99999999999-w9999999-none-FP64"}) {
    const absl::StatusOr<Problem> problem = Completed(Must(ParseKey(key)), *rules);
    if (problem.ok()) CheckEvaluatorsAgree(*rules, *problem);
  }
  return true;
}

}  // namespace firstpick::fuzz
