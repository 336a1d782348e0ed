#include "engine/device/present_devices.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

std::string ReadAttribute(const std::string& path) { return ReadFile(path, size_t{1} << 16).value_or(""); }

std::vector<std::string> ListOrNothing(const std::string& folder) {
  return ListFolder(folder).value_or(std::vector<std::string>());
}

int64_t Property(std::string_view properties, std::string_view name) {
  while (!properties.empty()) {
    std::string_view line = TakeUntil(properties, '\n');
    if (TakeUntil(line, ' ') == name) return ParseNumber<int64_t>(Trim(line)).value_or(0);
  }
  return 0;
}

void AddAmdDevices(const std::string& sysfs, std::vector<std::string>& names) {
  std::vector<std::string> nodes = ListOrNothing(sysfs + "/class/kfd/kfd/topology/nodes");
  std::ranges::stable_sort(nodes, {}, &std::string::size);  // node 10 comes after node 9
  for (const std::string& node : nodes) {
    const std::string properties = ReadAttribute(node + "/properties");
    const int64_t target = Property(properties, "gfx_target_version");
    const int64_t simds_per_cu = Property(properties, "simd_per_cu");
    if (target <= 0 || simds_per_cu <= 0) continue;  // a CPU
    const int64_t generation = target / 10000;
    const int64_t compute_units = Property(properties, "simd_count") / simds_per_cu;
    names.push_back(absl::StrFormat("gfx%d%x%x:%d", generation, target / 100 % 100, target % 100,
                                    generation >= 10 ? compute_units / 2 : compute_units));
  }
}

std::string PciNumber(const std::string& path) {
  const std::string text = ReadAttribute(path);
  std::string_view number = Trim(text);
  ConsumePrefix(number, "0x");
  return std::string(number);
}

}  // namespace

std::vector<std::string> PresentDevices(const DeviceTable& table, const std::string& sysfs) {
  std::vector<std::string> names;
  AddAmdDevices(sysfs, names);
  for (const std::string& card : ListOrNothing(sysfs + "/bus/pci/devices")) {
    const std::string id = PciNumber(card + "/vendor") + ":" + PciNumber(card + "/device");
    const auto product = std::ranges::find(table.products(), id, &DeviceTable::Product::pci_id);
    if (product != table.products().end()) names.push_back(product->device.product);
  }
  return names;
}

absl::StatusOr<std::string> AsRocmPresentsIt(const std::string& name, std::string_view override_version) {
  std::string_view rest = Trim(override_version);
  if (rest.empty() || !name.starts_with("gfx")) return name;
  const std::array parts = {ParseNumber<uint8_t>(TakeUntil(rest, '.')), ParseNumber<uint8_t>(TakeUntil(rest, '.')),
                            ParseNumber<uint8_t>(rest)};
  if (!parts[0] || !parts[1] || !parts[2]) {
    return BadInput("HSA_OVERRIDE_GFX_VERSION is %s, but must be a version such as 11.0.0", Quoted(override_version));
  }
  return absl::StrFormat("gfx%d%x%x%s", *parts[0], *parts[1], *parts[2],
                         name.substr(std::min(name.find(':'), name.size())));
}

}  // namespace firstpick
