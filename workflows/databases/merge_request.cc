#include "workflows/databases/merge_request.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/miopen/origin.h"

namespace firstpick {

absl::StatusOr<MergeFiles> MergeFiles::Of(const MergeRequest& request) {
  FP_ASSIGN_OR_RETURN(const DeviceTable devices, DeviceTable::BuiltIn());
  MergeFiles files;
  for (const std::string& path : request.paths) files.inputs.push_back(DescribeDbFile(path, devices));
  // What the output holds is either among the inputs or about to be set aside.
  files.output = DescribeDbName(request.out, devices);

  const std::string& chosen = request.choices.options.device;
  if (!chosen.empty()) {
    FP_ASSIGN_OR_RETURN(files.device, devices.Find(chosen));
  }
  const DbFile* first = nullptr;
  const auto check = [&](const DbFile& file, const auto& check_origin) {
    if (!chosen.empty()) {
      const absl::Status status = check_origin(file, *files.device);
      return status.ok() ? status : WithContext(file.path, status);
    }
    if (!file.device) return absl::OkStatus();
    if (first == nullptr) files.device = (first = &file)->device;
    if (file.device->Name() == files.device->Name()) return absl::OkStatus();
    return BadInput(
        "%s is of %s and %s of %s%s", first->path, files.device->Name(), file.path, file.device->Name(),
        CheckArchitecture(file, *files.device).ok() ? "; if they belong together, say for which with --device" : "");
  };
  for (const DbFile& input : files.inputs) FP_RETURN_IF_ERROR(check(input, CheckArchitecture));
  FP_RETURN_IF_ERROR(check(files.output, CheckDevice));
  return files;
}

Provenance MergeFiles::WithDevice(Provenance provenance) const {
  const bool is_told = std::ranges::any_of(inputs, [](const DbFile& input) { return input.device.has_value(); });
  if (provenance.device.empty() && !output.device && is_told) provenance.device = device->Name();
  return provenance;
}

}  // namespace firstpick
