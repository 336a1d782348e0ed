#include <memory>

#include "cli/backend_flags.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/present_devices.h"
#include "engine/io/json.h"
#include "engine/io/table.h"
#include "firstpick/catalogues.h"
#include "models/serve/bound_model.h"
#include "models/serve/built_in.h"

namespace firstpick::cli {
namespace {

struct DeviceRow {
  Device device;
  std::string model;  // the device of the nearest built-in model, if there is one
};

double Peak(const Device& device, DataType type) { return device.matrix_flops[static_cast<size_t>(type)]; }

std::vector<std::string> FeaturesOf(const Device& device) {
  std::vector<std::string> names;
  for (size_t i = 0; i < kFeatureNames.size(); ++i) {
    if (device.features[i]) names.emplace_back(kFeatureNames[i]);
  }
  return names;
}

void WriteDeviceFields(JsonWriter& json, const DeviceRow& row) {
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

std::string AsJson(std::span<const DeviceRow> rows, std::span<const std::string> present,
                   std::span<const ProbedBackend> backends) {
  std::string out;
  JsonWriter json(out);
  json.Object([&] {
    json.Key("devices").Objects(rows, [&](const DeviceRow& row) { WriteDeviceFields(json, row); });
    json.Key("present").Array(present);
    json.Key("backends").Objects(backends, [&](const ProbedBackend& probed) { WriteBackendFields(json, probed); });
  });
  return out;
}

std::string AsTable(std::span<const DeviceRow> rows, std::span<const std::string> present,
                    std::span<const ProbedBackend> backends) {
  Table table(
      {"product", "device", "family", ">FP32 TFLOP/s", ">FP16 TFLOP/s", ">GB/s", ">memory", "model", "features"});
  const auto whole = [](double value) { return absl::StrFormat("%.0f", value); };
  for (const auto& [device, model] : rows) {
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
                        present.empty() ? "no known GPU" : Join(present, ", "));
  for (const ProbedBackend& probed : backends) absl::StrAppendFormat(&out, "  %s\n", DescribeBackend(probed));
  return out;
}

absl::StatusOr<Exit> ListDevices(bool json, const BackendFlags& backend_flags) {
  FP_ASSIGN_OR_RETURN(const DeviceTable table, DeviceTable::BuiltIn());
  FP_ASSIGN_OR_RETURN(const std::vector<models::DeviceModel> built_in, models::BuiltInModels());
  std::vector<DeviceRow> rows;
  for (const DeviceTable::Product& product : table.products()) {
    const Device& device = product.device;
    const auto nearest = models::NearestModels(built_in, DefaultCatalogue(Operation::kConvolution, device.vendor).model,
                                               device, kMiopenVersions.back());
    rows.push_back({device, nearest.empty() ? "" : nearest.front()->DeviceName(device.units)});
  }
  const std::vector<std::string> present = PresentDevices(table);
  const std::vector<ProbedBackend> backends = ProbeBackends(backend_flags);
  Print(json ? AsJson(rows, present, backends) : AsTable(rows, present, backends));
  return Exit::kFine;
}

}  // namespace

Command DevicesCommand() {
  const auto json = std::make_shared<bool>(false);
  const auto backend_flags = std::make_shared<BackendFlags>();
  Command command{
      .name = "devices",
      .summary = "List the known GPUs, and the GPUs and backends of this machine.",
      .details =
          "--device takes a product (mi300x), an architecture (gfx942), an architecture with HIP's multiprocessor\n"
          "count (gfx942:80), or a database's base name (gfx942130). Rates are nominal peaks.",
      .flags = {{"--json", "", "Print JSON.", json.get()}},
      .run = [json, backend_flags] { return ListDevices(*json, *backend_flags); }};
  backend_flags->AddPluginPath(command);
  return command;
}

}  // namespace firstpick::cli
