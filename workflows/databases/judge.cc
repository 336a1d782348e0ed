#include "workflows/databases/judge.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/io/file.h"
#include "firstpick/catalogues.h"

namespace firstpick {
namespace {

constexpr double kLongestPossibleMs = 24 * 3600 * 1000;

void IndexSolvers(Standard& standard) {
  for (uint32_t i = 0; i < standard.solvers.size(); ++i) {
    standard.labels.push_back(standard.solvers[i].Label());
    for (const std::string& label : standard.solvers[i].aliases) standard.solver_of_label.try_emplace(label, i);
  }
  for (const Solver& solver : standard.solvers) {
    standard.solver_of_label.try_emplace(solver.name, Standard::kOtherConfiguration);
  }
}

absl::StatusOr<Standard> WithoutRules(const rules::Catalogue& catalogue, Version version) {
  Standard standard;
  const CatalogueInfo& info = standard.catalogue = catalogue.info();
  if (info.IsVersioned()) {
    standard.version = version = std::min(version, info.versions.back());
    if (std::ranges::count(info.versions, version) == 0) {
      return BadInput("the catalogue does not describe %s %s", info.library, FormatVersion(version));
    }
  }
  for (const rules::SolverRule& rule : catalogue.rules()) {
    standard.solvers.emplace_back(rule.solver).name = rule.NameIn(version);
  }
  IndexSolvers(standard);
  return standard;
}

}  // namespace

Standard Standard::Of(const Ranker& ranker) {
  Standard standard;
  standard.catalogue = ranker.catalogue_info(Operation::kConvolution);
  if (standard.catalogue.IsVersioned()) standard.version = ranker.miopen_version();
  standard.ranker = ranker;
  standard.solvers.assign(standard.engine()->solvers().begin(), standard.engine()->solvers().end());
  IndexSolvers(standard);
  return standard;
}

std::optional<uint32_t> Standard::Find(std::string_view label) const {
  if (const auto found = solver_of_label.find(label); found != solver_of_label.end()) return found->second;
  return solver_of_label.contains(label.substr(0, label.find('['))) ? std::optional(kOtherConfiguration) : std::nullopt;
}

absl::StatusOr<Judge> Judge::Open(const Request& request, const workflows::Notify& notify) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  const Options& given = request.options;
  std::optional<Device> device;
  if (!given.device.empty()) {
    FP_ASSIGN_OR_RETURN(device, devices.Find(given.device));
  }
  const auto& [of_convolutions, of_gemms] = request.provenance.catalogues;
  const std::string usual = DefaultCatalogue(Operation::kConvolution, device ? device->vendor : Vendor::kAmd).name;
  std::vector<std::string> names = {given.catalog, of_convolutions, usual, of_gemms};
  for (const CatalogueInfo& built_in : BuiltInCatalogues()) names.push_back(built_in.name);

  Judge judge;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || std::find(names.begin(), name, *name) != name) continue;
    const bool first = judge.standards.empty();
    Options options = given;
    options.catalog = *name;
    options.environment = std::nullopt;
    options.use_databases = false;
    options.cache_entries = 0;
    // Rule files that lie loose in a folder are the first catalogue's.
    if (!first)
      std::erase_if(options.rule_folders, [&](const std::string& folder) { return !IsFolder(folder + "/" + *name); });
    const auto catalogue = LoadCatalogue(*name, options.rule_folders, devices);
    if (!catalogue.ok()) {
      if (*name == given.catalog || !options.rule_folders.empty()) return catalogue.status();
      notify(absl::StrFormat("the records of the catalogue %s cannot be judged without its --rules", *name));
      continue;
    }
    if (device && (*catalogue)->info().RunsOn(device->vendor)) {
      FP_ASSIGN_OR_RETURN(const Ranker ranker,
                          first ? workflows::OpenRanker(options, notify) : Ranker::Create(options));
      judge.standards.push_back(Standard::Of(ranker));
    } else {
      FP_ASSIGN_OR_RETURN(judge.standards.emplace_back(), WithoutRules(**catalogue, options.miopen_version));
    }
    if (!request.version_is_known) judge.standards.back().version = std::nullopt;
  }
  return judge;
}

const Standard* Judge::StandardOf(std::span<const EntryText> entries) const {
  const auto found = std::ranges::find_if(standards, [&](const Standard& standard) {
    return std::ranges::any_of(entries,
                               [&](const EntryText& entry) { return standard.Find(entry.solver).has_value(); });
  });
  return found != standards.end() ? &*found : nullptr;
}

const Solver* Judge::SolverOf(std::string_view label) const {
  for (const Standard& standard : standards) {
    const uint32_t index = standard.Find(label).value_or(Standard::kOtherConfiguration);
    if (index != Standard::kOtherConfiguration) return &standard.solvers[index];
  }
  return nullptr;
}

bool IsMeasurement(double time_ms) { return time_ms > 0 && time_ms < kLongestPossibleMs; }

}  // namespace firstpick
