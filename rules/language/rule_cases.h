// Runs the case files of testdata/rule_cases against a catalogue. docs/rules.md describes them.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/base/document.h"
#include "engine/device/device_table.h"
#include "rules/language/bound_rules.h"
#include "rules/language/catalogue.h"

namespace firstpick::rules {

class CaseRunner {
 public:
  CaseRunner(std::shared_ptr<const Catalogue> catalogue, DeviceTable devices);

  // Fails for a malformed file; a case with the wrong outcome goes to failures().
  absl::Status Run(const Document& cases);
  const std::vector<std::string>& failures() const { return failures_; }

  // The solvers that no case has accepted, and the clauses that have rejected none.
  std::vector<std::string> Untested() const;

 private:
  absl::Status RunCase(const YamlNode& group, const YamlNode& item, bool accepting);

  std::shared_ptr<const Catalogue> catalogue_;
  DeviceTable devices_;
  Switches all_enabled_;
  std::vector<std::string> failures_;
  std::set<std::string> accepted_;
  std::set<const char*> rejecting_clauses_;  // by the place of their name, which an entry's variants share
};

}  // namespace firstpick::rules
