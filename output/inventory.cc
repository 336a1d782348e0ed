#include "output/inventory.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/device_table.h"
#include "engine/io/table.h"
#include "output/words.h"

namespace firstpick::output {
namespace {

using workflows::KnownDevice;
using workflows::KnownSolver;
using workflows::ProbedBackend;

double Peak(const Device& device, DataType type) { return device.matrix_flops[static_cast<size_t>(type)]; }

std::vector<std::string> FeaturesOf(const Device& device) {
  std::vector<std::string> names;
  for (size_t i = 0; i < kFeatureNames.size(); ++i) {
    if (device.features[i]) names.emplace_back(kFeatureNames[i]);
  }
  return names;
}

void WriteDeviceFields(JsonWriter& json, const KnownDevice& row) {
  const Device& device = row.device;
  json.Field("device", device.Name());
  json.Field("product", device.product);
  json.Field("architecture", device.architecture);
  json.Field("units", device.units);
  json.Field("vendor", kVendorNames[static_cast<size_t>(device.vendor)]);
  json.Field("family", device.family);
  json.Key("peak_tflops").Object([&] {
    for (size_t i = 0; i < kDataTypeNames.size(); ++i) json.Field(kDataTypeNames[i], device.matrix_flops[i] / 1e12);
  });
  json.Field("bandwidth_gb_per_s", device.bandwidth / 1e9);
  json.Field("memory_bytes", device.memory_bytes);
  json.Key("features").Array(FeaturesOf(device));
  if (device.vendor == Vendor::kAmd) json.Field("database_name", DatabaseBaseName(device));
  if (!row.model.empty()) json.Field("model", row.model);
}

void WriteBackendFields(JsonWriter& json, const ProbedBackend& probed) {
  json.Field("backend", probed.name);
  json.Field("available", probed.backend.ok());
  if (!probed.backend.ok()) return json.Field("reason", MessageOf(probed.backend.status()));
  const BackendInfo& info = (*probed.backend)->info();
  json.Field("device", info.DeviceName());
  json.Field("product", info.product);
  json.Field("runtime", info.runtime);
  json.Field("plugin", info.plugin);
}

std::string DescribeBackend(const ProbedBackend& probed) {
  if (!probed.backend.ok()) return std::string(probed.backend.status().message());
  const BackendInfo& info = (*probed.backend)->info();
  return absl::StrFormat("backend %s runs on %s (%s, %s)", info.name, info.DeviceName(), info.product, info.runtime);
}

std::optional<std::string> FormatOptional(std::optional<Version> version) {
  return version ? std::optional(FormatVersion(*version)) : std::nullopt;
}

std::string DescribeVersions(const Solver& solver) {
  if (!solver.until) return solver.since ? "from " + FormatVersion(*solver.since) : "all";
  return (solver.since ? FormatVersion(*solver.since) + " to " : "up to ") + FormatVersion(*solver.until);
}

}  // namespace

std::string AsJson(const workflows::DeviceList& list) {
  return JsonLine([&](JsonWriter& json) {
    json.Key("devices").Objects(list.known, [&](const KnownDevice& row) { WriteDeviceFields(json, row); });
    json.Key("present").Array(list.present);
    json.Key("backends").Objects(list.backends, [&](const ProbedBackend& probed) { WriteBackendFields(json, probed); });
  });
}

std::string AsText(const workflows::DeviceList& list) {
  Table table(
      {"product", "device", "family", ">FP32 TFLOP/s", ">FP16 TFLOP/s", ">GB/s", ">memory", "model", "features"});
  const auto whole = [](double value) { return absl::StrFormat("%.0f", value); };
  for (const auto& [device, model] : list.known) {
    table.AddRow({device.product, device.Name(), device.family, whole(Peak(device, DataType::kFp32) / 1e12),
                  whole(Peak(device, DataType::kFp16) / 1e12), whole(device.bandwidth / 1e9),
                  absl::StrFormat("%d GiB", device.memory_bytes >> 30),
                  model.empty()            ? "none"
                  : model == device.Name() ? "its own"
                                           : "borrows " + model,
                  Join(FeaturesOf(device), " ")});
  }
  std::string out;
  table.AppendTo(out);
  absl::StrAppendFormat(&out, "\nPresent on this machine: %s\n",
                        list.present.empty() ? "no known GPU" : Join(list.present, ", "));
  for (const ProbedBackend& probed : list.backends) absl::StrAppendFormat(&out, "  %s\n", DescribeBackend(probed));
  return out;
}

std::string AsJson(const workflows::SolverList& list) {
  return JsonLine([&](JsonWriter& json) {
    json.Field("catalog", list.catalog);
    json.Key("solvers").Objects(list.solvers, [&](const KnownSolver& row) {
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
}

std::string AsText(const workflows::SolverList& list) {
  Table table({">id", "solver", "algorithm", "compiles", "versions", "runs on", "rule", "remarks"});
  for (const auto& [rule, name, runs_on] : list.solvers) {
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

}  // namespace firstpick::output
