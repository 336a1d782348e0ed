// The GPUs of this machine, read from sysfs so that no GPU runtime is needed.
#pragma once

#include <string>
#include <vector>

#include "engine/device/device_table.h"

namespace firstpick {

// Names for DeviceTable::Find, which may not know them all. AMD GPUs come first, in the KFD driver's order; then the
// table's Intel and NVIDIA products, by PCI address.
std::vector<std::string> PresentDevices(const DeviceTable& table, const std::string& sysfs = "/sys");

// One of those names under a value of HSA_OVERRIDE_GFX_VERSION, such as "11.0.0", which may be empty. The units stay.
absl::StatusOr<std::string> AsRocmPresentsIt(const std::string& name, std::string_view override_version);

}  // namespace firstpick
