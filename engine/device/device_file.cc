#include "engine/device/device_file.h"

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/device/device_table.h"
#include "engine/io/yaml.h"

namespace firstpick {

absl::StatusOr<std::string> ExpandDeviceFile(const std::string& name) {
  if (!ToLower(name).ends_with(".yaml") && !ToLower(name).ends_with(".yml")) return name;
  FP_ASSIGN_OR_RETURN(const Document document, ReadYaml(name));
  std::vector<std::string> fields = {"like", "units", "mhz", "gb_per_s", "gib", "tflops"};
  for (const std::string_view type : kDataTypeNames) fields.push_back(std::string(type) + "_tflops");
  FP_RETURN_IF_ERROR(document.CheckFields(document.root, std::vector<std::string_view>(fields.begin(), fields.end())));
  FP_RETURN_IF_ERROR(document.Require(document.root, "like").status());

  FP_ASSIGN_OR_RETURN(const DeviceTable table, DeviceTable::BuiltIn());
  std::string expanded;
  // In this order, so that a rate which is stated is not scaled by the units or the clock.
  for (const std::string& field : fields) {
    const YamlNode* const node = document.root.Find(field);
    if (node == nullptr) continue;
    FP_ASSIGN_OR_RETURN(const std::string text, document.Text(*node));
    if (!expanded.empty()) FP_RETURN_IF_ERROR(document.Real(*node).status());
    const absl::StatusOr<Device> device =
        table.Find(expanded.empty() ? text : absl::StrFormat("%s:%s=%s", expanded, field, text));
    if (!device.ok()) return document.ErrorAt(node->position, MessageOf(device.status()));
    expanded = device->ExactName();
  }
  return expanded;
}

}  // namespace firstpick
