#include "rules/language/rule_cases.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/miopen/driver_command.h"

namespace firstpick::rules {
namespace {

// A case's fields over those of its group.
struct Case {
  std::string Text(std::string_view field) const {
    const YamlNode* const node = item.Find(field) != nullptr ? item.Find(field) : group.Find(field);
    return node != nullptr ? node->text : "";
  }

  absl::StatusOr<Problem> ReadProblem() const {
    std::string text = Text("problem").empty() ? Text("base") : Text("problem");
    if (!Text("command").empty()) text.replace(0, text.find(' '), Text("command"));
    FP_ASSIGN_OR_RETURN(const std::vector<Problem> problems, ParseProblems(text + " " + Text("change")));
    if (problems.size() != 1) return BadInput("a case has one direction");
    return problems.front();
  }

  // `rocm` takes the place of `version`.
  absl::StatusOr<MiopenRelease> ReadRelease() const {
    MiopenRelease release{.version = {}, .build = {.patch = ParsePatch(Text("version"))}};
    if (Text("rocm").empty()) {
      FP_ASSIGN_OR_RETURN(release.version, ParseVersion(Text("version")));
    } else {
      FP_ASSIGN_OR_RETURN(release, MiopenOfRocm(Text("rocm")));
    }
    if (!Text("without").empty()) FP_RETURN_IF_ERROR(LeaveOut(Text("without"), release.build));
    return release;
  }

  const YamlNode& group;
  const YamlNode& item;
};

std::string DescribeRejection(const Rejection& rejection) {
  std::string text = "rejected by " + rejection.clause;
  for (const NamedValue& seen : rejection.values) absl::StrAppendFormat(&text, ", %s = %s", seen.name, seen.value);
  return text;
}

absl::Status CheckAccepted(const Case& expected, const Candidate& candidate) {
  const std::string workspace = expected.Text("workspace");
  if (!workspace.empty() && workspace != std::to_string(candidate.workspace_bytes)) {
    return BadInput("the workspace is %d, not %s", candidate.workspace_bytes, workspace);
  }
  const std::string deterministic = expected.Text("deterministic");
  if (!deterministic.empty() && (deterministic == "true") != candidate.deterministic) {
    return BadInput("deterministic is not %s", deterministic);
  }
  return absl::OkStatus();
}

}  // namespace

CaseRunner::CaseRunner(std::shared_ptr<const Catalogue> catalogue, DeviceTable devices)
    : catalogue_(std::move(catalogue)), devices_(std::move(devices)) {
  for (const SolverRule& rule : catalogue_->rules()) all_enabled_[rule.solver.enabled_by] = true;
}

absl::Status CaseRunner::Run(const Document& cases) {
  constexpr auto kGroupFields =
      std::to_array<std::string_view>({"solver", "device", "version", "command", "base", "accept", "reject"});
  constexpr auto kCaseFields =
      std::to_array<std::string_view>({"solver", "device", "version", "rocm", "without", "command", "problem", "change",
                                       "clause", "id", "workspace", "deterministic"});
  FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> groups, cases.List(&cases.root));
  for (const YamlNode& group : groups) {
    FP_RETURN_IF_ERROR(cases.CheckFields(group, kGroupFields));
    for (const bool accepting : {true, false}) {
      FP_ASSIGN_OR_RETURN(const std::span<const YamlNode> items,
                          cases.List(group.Find(accepting ? "accept" : "reject")));
      for (const YamlNode& item : items) {
        FP_RETURN_IF_ERROR(cases.CheckFields(item, kCaseFields));
        if (const absl::Status outcome = RunCase(group, item, accepting); !outcome.ok()) {
          failures_.emplace_back(cases.ErrorAt(item.position, MessageOf(outcome)).message());
        }
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CaseRunner::RunCase(const YamlNode& group, const YamlNode& item, bool accepting) {
  const Case expected{group, item};
  FP_ASSIGN_OR_RETURN(const Device device, devices_.Find(expected.Text("device")));
  FP_ASSIGN_OR_RETURN(const MiopenRelease release, expected.ReadRelease());
  FP_ASSIGN_OR_RETURN(const Problem problem, expected.ReadProblem());
  const std::unique_ptr<const Rules> rules =
      BindRules(catalogue_, device, release.version, all_enabled_, release.build);
  const std::optional<uint32_t> index = FindSolver(rules->solvers(), expected.Text("solver"));
  if (!index) return BadInput("no solver is named '%s'", expected.Text("solver"));

  Candidates admitted;
  rules->Admit(problem, admitted);
  const auto* const candidate = std::ranges::find(admitted, *index, &Candidate::solver);
  const std::optional<Rejection> rejection = rules->Judge(problem)[*index];
  if (rejection.has_value() == (candidate != admitted.end())) return BadInput("Admit and Judge disagree");
  const SolverRule& rule = catalogue_->rules()[*index];
  if (!rejection) {
    if (!accepting) return BadInput("accepted, not rejected by %s", expected.Text("clause"));
    accepted_.insert(rule.solver.name);
    // That is what stands in for an estimate that is undefined or not positive.
    if (rules->EstimateMs(problem, *index) == RooflineMs(problem, device)) return BadInput("the estimate is no time");
    const int64_t id = rules->solvers()[*index].id;
    if (!expected.Text("id").empty() && expected.Text("id") != std::to_string(id)) return BadInput("the id is %d", id);
    return CheckAccepted(expected, *candidate);
  }
  if (accepting || rejection->clause != expected.Text("clause")) return BadInput("%s", DescribeRejection(*rejection));
  const auto clause = std::ranges::find(rule.clauses, rejection->clause, &Clause::name);
  if (clause != rule.clauses.end()) rejecting_clauses_.insert(clause->name.data());
  return absl::OkStatus();
}

std::vector<std::string> CaseRunner::Untested() const {
  std::vector<std::string> untested;
  std::set<const char*> covered = rejecting_clauses_;
  for (const SolverRule& rule : catalogue_->rules()) {
    const Solver& solver = rule.solver;
    if (!accepted_.contains(solver.name)) {
      untested.push_back(absl::StrFormat("%s: no case accepts %s", solver.defined_at, solver.name));
    }
    for (const Clause& clause : rule.clauses) {
      if (!covered.insert(clause.name.data()).second) continue;
      untested.push_back(absl::StrFormat("%s: no case fails %s of %s", solver.defined_at, clause.name, solver.name));
    }
  }
  return untested;
}

}  // namespace firstpick::rules
