#include "workflows/inventory.h"

#include "backends/loader/loader.h"
#include "engine/base/status.h"
#include "engine/device/present_devices.h"
#include "firstpick/catalogues.h"
#include "models/serve/built_in.h"

namespace firstpick::workflows {
namespace {

std::vector<ProbedBackend> ProbeBackends(const std::vector<std::string>& plugin_path) {
  std::vector<ProbedBackend> probed;
  probed.reserve(kBackendNames.size());
  for (const std::string_view name : kBackendNames) {
    probed.push_back({name, OpenBackend({.name = std::string(name), .plugin_path = plugin_path})});
  }
  return probed;
}

}  // namespace

absl::StatusOr<DeviceList> ListDevices(const std::vector<std::string>& plugin_path) {
  FP_ASSIGN_OR_RETURN(const DeviceTable table, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(const std::vector<models::DeviceModel> built_in, models::BuiltInModels());
  DeviceList list{{}, PresentDevices(table), ProbeBackends(plugin_path)};
  for (const DeviceTable::Product& product : table.products()) {
    const Device& device = product.device;
    const CatalogueInfo catalogue = DefaultCatalogue(Operation::kConvolution, device.vendor);
    const auto nearest = models::NearestModels(built_in, catalogue.model, device, kMiopenVersions.back());
    list.known.push_back({device, nearest.empty() ? "" : nearest.front()->DeviceName(device.units)});
  }
  return list;
}

absl::StatusOr<SolverList> ListSolvers(const Choices& choices, const std::vector<std::string>& plugin_path) {
  const Options& options = choices.options;
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  std::optional<Device> device;
  if (!options.device.empty()) {
    FP_ASSIGN_OR_RETURN(device, devices.Find(options.device));
  }
  SolverList list{options.catalog, nullptr};
  if (list.catalog.empty()) {
    list.catalog = DefaultCatalogue(Operation::kConvolution, device ? device->vendor : Vendor::kAmd).name;
  }
  FP_ASSIGN_OR_RETURN(list.rules, LoadCatalogue(list.catalog, options.rule_folders, devices));
  for (const rules::SolverRule& rule : list.rules->rules()) {
    if (device && !rule.solver.IsOn(device->architecture)) continue;
    if (choices.version_is_given && !rule.solver.IsIn(options.miopen_version)) continue;
    list.solvers.push_back({&rule, rule.NameIn(options.miopen_version), {}});
  }
  if (list.rules->declaration()) return list;  // no backend runs a declared operation
  for (const auto& [name, backend] : ProbeBackends(plugin_path)) {
    if (!backend.ok() || !(*backend)->Offers(list.catalog).ok()) continue;
    for (KnownSolver& solver : list.solvers) {
      if (solver.rule->solver.IsOn((*backend)->info().architecture)) solver.runs_on.emplace_back(name);
    }
  }
  return list;
}

}  // namespace firstpick::workflows
