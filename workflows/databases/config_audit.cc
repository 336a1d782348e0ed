#include "workflows/databases/config_audit.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/origin.h"
#include "firstpick/config_predictor.h"

namespace firstpick {

using enum FindingKind;

namespace {

// A backward key does not tell an image of one pixel from one that a stride shrinks to that. MIOpen ignores the stride
// of the first, so more configurations are valid there.
Convolution WithLeastImage(Convolution problem) {
  if (problem.direction == Direction::kForward) return problem;
  for (const auto axis : {&Extent::d, &Extent::h, &Extent::w}) {
    if (problem.out.*axis == 1 && problem.filter.*axis == 1 && problem.pad.*axis == 0) problem.in.*axis = 1;
  }
  return problem;
}

}  // namespace

absl::StatusOr<ConfigJudge> ConfigJudge::Create(const Ranker& ranker) {
  ConfigJudge judge;
  if (!ConfigTargetOf(ranker.device())) return judge;
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(judge.rules_, BuiltInConfigRules(devices));
  judge.setting_.emplace(judge.rules_->SettingOf(ranker.device(), ranker.miopen_version(), ranker.miopen_build()));
  return judge;
}

std::optional<Finding> ConfigJudge::Check(const Problem& problem, std::string_view solver,
                                          std::string_view config) const {
  if (!setting_ || config.empty() || !rules_->Describes(solver)) return std::nullopt;
  const std::optional<rules::ParsedConfig> parsed = rules_->Parse(solver, config);
  const std::string_view clause = parsed ? rules_->FailedClause(*parsed, problem, *setting_) : "";
  if (parsed && clause.empty()) return std::nullopt;
  Finding finding;
  finding.kind = parsed ? kInvalidConfig : kUnknownConfig;
  finding.message = parsed ? absl::StrFormat("the configuration %s fails the clause %s, so MIOpen runs its default",
                                             Quoted(config), clause)
                           : absl::StrFormat("the configuration %s is no kernel that the rules know", Quoted(config));
  return finding;
}

absl::StatusOr<std::vector<Finding>> CheckPerfDb(const PerfDb& db, const Ranker& ranker, FindingKinds kinds) {
  FP_ASSIGN_OR_RETURN(const ConfigJudge judge, ConfigJudge::Create(ranker));
  std::vector<Finding> findings;
  const auto add = [&](Finding finding) {
    if (kinds.Has(finding.kind)) findings.push_back(std::move(finding));
  };
  for (const int64_t line : db.damaged_lines()) add({kMalformed, line, {}, {}, "not a record of a perf-db"});
  absl::flat_hash_map<std::string_view, bool> is_known;
  std::string_view last_key;
  absl::StatusOr<Convolution> problem;
  db.ForEach([&](std::string_view key, const PerfDb::Entry& entry) {
    if (std::exchange(last_key, key) != key) {
      problem = ParsePerfDbKey(key);
      if (!problem.ok())
        add({kMalformed, entry.line, {}, {}, Quoted(key) + ": " + std::string(problem.status().message())});
    }
    if (!problem.ok()) return;
    if (!is_known.contains(entry.solver)) is_known[entry.solver] = ranker.HasSolver(entry.solver);
    if (!is_known[entry.solver])
      return add({kUnknownSolver, entry.line, key, entry.solver, "no catalogue has this solver"});
    if (std::optional<Finding> found = judge.Check(WithLeastImage(*problem), entry.solver, entry.config)) {
      add({found->kind, entry.line, key, entry.solver, std::move(found->message)});
    }
  });
  std::ranges::sort(findings, {}, [](const Finding& f) { return std::tie(f.line, f.key, f.solver, f.message); });
  return findings;
}

absl::StatusOr<PerfDbAudit> AuditPerfDb(const std::string& path, const workflows::Choices& choices, FindingKinds kinds,
                                        const workflows::Notify& notify) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const DbFile file = DescribeDbFile(path, devices);
  Options options = choices.options;
  options.use_databases = options.use_model = false;
  if (options.device.empty() && file.device) options.device = file.device->ExactName();
  if (!choices.version_is_given && file.version) {
    options.miopen_version = std::max(*file.version, kMiopenVersions.front());
    options.miopen_build.patch = file.patch;
  }
  FP_ASSIGN_OR_RETURN(Ranker ranker, workflows::OpenRanker(options, notify));
  if (const absl::Status fits = CheckArchitecture(file, ranker.device()); !fits.ok()) return WithContext(path, fits);
  PerfDbAudit audit{path, std::move(ranker)};
  FP_RETURN_IF_ERROR(audit.db->Add(path));
  FP_ASSIGN_OR_RETURN(audit.findings, CheckPerfDb(*audit.db, audit.ranker, kinds));
  return audit;
}

}  // namespace firstpick
