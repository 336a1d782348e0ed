// Holds tuned configurations against the rules: one at a time for a find-db's audit, or a whole perf-db.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/db/perf_db.h"
#include "rules/language/config_rules.h"
#include "workflows/choices.h"
#include "workflows/databases/finding.h"

namespace firstpick {

class ConfigJudge {
 public:
  static absl::StatusOr<ConfigJudge> Create(const Ranker& ranker);

  // With only the kind and the message. Nothing, too, for a solver or a device that the rules do not describe.
  std::optional<Finding> Check(const Problem& problem, std::string_view solver, std::string_view config) const;

 private:
  std::shared_ptr<const rules::ConfigRules> rules_;  // null for such a device
  std::optional<rules::Setting> setting_;
};

// By line. They point into `db`.
absl::StatusOr<std::vector<Finding>> CheckPerfDb(const PerfDb& db, const Ranker& ranker, FindingKinds kinds);

struct PerfDbAudit {
  std::string path;
  Ranker ranker;
  std::unique_ptr<PerfDb> db = std::make_unique<PerfDb>();
  std::vector<Finding> findings = {};  // by line
};

// The device and the version are the chosen ones, else those in the file's name, else the GPU present and the newest.
absl::StatusOr<PerfDbAudit> AuditPerfDb(const std::string& path, const workflows::Choices& choices, FindingKinds kinds,
                                        const workflows::Notify& notify);

}  // namespace firstpick
