#include <algorithm>
#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/shared_flags.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/json.h"
#include "engine/io/table.h"
#include "firstpick/catalogues.h"

namespace firstpick::cli {
namespace {

struct SolverRow {
  const rules::SolverRule* rule;
  std::string_view name;
  std::vector<std::string> runs_on;  // backends of this machine
};

std::optional<std::string> FormatOptional(std::optional<Version> version) {
  return version ? std::optional(FormatVersion(*version)) : std::nullopt;
}

std::string DescribeVersions(const Solver& solver) {
  if (!solver.until) return solver.since ? "from " + FormatVersion(*solver.since) : "all";
  return (solver.since ? FormatVersion(*solver.since) + " to " : "up to ") + FormatVersion(*solver.until);
}

std::string AsJson(std::string_view catalog, std::span<const SolverRow> rows) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Field("catalog", catalog);
    json.Key("solvers").Objects(rows, [&](const SolverRow& row) {
      const Solver& solver = row.rule->solver;
      json.Field("solver", row.name);
      json.Field("id", solver.id);
      json.Field("algorithm", NameOf(solver.algorithm));
      json.Field("needs_compile", solver.needs_compile);
      json.Field("runnable", !row.runs_on.empty());
      json.Key("runs_on").Array(row.runs_on);
      json.Key("names").Array(solver.aliases);
      json.Field("since", FormatOptional(solver.since));
      json.Field("until", FormatOptional(solver.until));
      json.Key("architectures").Array(solver.architectures);
      json.Key("clauses").Array(row.rule->clauses, [&](const rules::Clause& clause) { json.Value(clause.name); });
      if (!solver.enabled_by.empty()) json.Field("enabled_by", solver.enabled_by);
      if (!solver.undecided.empty()) json.Field("undecided", solver.undecided);
      json.Field("place", solver.defined_at);
    });
  });
  return out;
}

std::string AsTable(std::span<const SolverRow> rows) {
  Table table({">id", "solver", "algorithm", "compiles", "versions", "runs on", "rule", "remarks"});
  for (const auto& [rule, name, runs_on] : rows) {
    const Solver& solver = rule->solver;
    std::vector<std::string> remarks;
    if (solver.aliases.back() != name) remarks.push_back("formerly " + solver.aliases.back());
    if (!solver.enabled_by.empty()) remarks.emplace_back("off by default");
    table.AddRow({std::to_string(solver.id), name, NameOf(solver.algorithm), solver.needs_compile ? "yes" : "no",
                  DescribeVersions(solver), runs_on.empty() ? "-" : Join(runs_on, " "), solver.defined_at,
                  Join(remarks, "; ")});
  }
  std::string out;
  table.AppendTo(out);
  return out;
}

void MarkRunnable(std::span<SolverRow> rows, const std::string& catalog, const BackendFlags& flags) {
  for (const ProbedBackend& probed : ProbeBackends(flags)) {
    if (!probed.backend.ok() || !(*probed.backend)->Offers(catalog).ok()) continue;
    for (SolverRow& row : rows) {
      if (row.rule->solver.IsOn((*probed.backend)->info().architecture)) row.runs_on.emplace_back(probed.name);
    }
  }
}

absl::StatusOr<Exit> ListSolvers(const SharedFlags& flags, const BackendFlags& backend_flags) {
  FP_ASSIGN_OR_RETURN(const Options options, flags.ToOptions());
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  std::optional<Device> device;
  if (!flags.device.empty()) {
    FP_ASSIGN_OR_RETURN(device, devices.Find(flags.device));
  }
  std::string catalog = flags.catalog;
  if (catalog.empty()) catalog = DefaultCatalogue(Operation::kConvolution, device ? device->vendor : Vendor::kAmd).name;
  FP_ASSIGN_OR_RETURN(const auto catalogue, LoadCatalogue(catalog, flags.rules, devices));

  std::vector<SolverRow> rows;
  for (const rules::SolverRule& rule : catalogue->rules()) {
    if (device && !rule.solver.IsOn(device->architecture)) continue;
    if (!flags.miopen_version.empty() && !rule.solver.IsIn(options.miopen_version)) continue;
    rows.push_back({&rule, rule.NameIn(options.miopen_version), {}});
  }
  MarkRunnable(rows, std::string(catalog), backend_flags);
  Print(flags.json ? AsJson(catalog, rows) : AsTable(rows));
  return Exit::kFine;
}

}  // namespace

Command SolversCommand() {
  const auto flags = std::make_shared<SharedFlags>();
  const auto backend_flags = std::make_shared<BackendFlags>();
  Command command{.name = "solvers",
                  .summary = "List a catalogue's solvers.",
                  .details =
                      "Lists the solvers of every version and architecture, unless --miopen-version or --device\n"
                      "narrows that. With --rules it also checks your rule files.",
                  .run = [flags, backend_flags] { return ListSolvers(*flags, *backend_flags); }};
  backend_flags->AddPluginPath(command);
  flags->AddCatalogueFlags(command);
  return command;
}

}  // namespace firstpick::cli
