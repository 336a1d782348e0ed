// The built-in catalogues, with a user's rule files added.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/device/device_table.h"
#include "rules/language/catalogue.h"

namespace firstpick {

inline constexpr std::string_view kMiopenCatalogue = "miopen";
inline constexpr std::string_view kNativeCatalogue = "native";
inline constexpr std::array kCatalogueNames = {kMiopenCatalogue, kNativeCatalogue};

// For convolutions; GEMMs are always native by default.
inline std::string_view DefaultCatalogue(const Device& device) {
  return device.vendor == Vendor::kAmd ? kMiopenCatalogue : kNativeCatalogue;
}

// A folder gives its *.yaml files, or those of its subfolder `name` if it has one. A file takes the place of a built-in
// file of the same name.
absl::StatusOr<std::shared_ptr<const rules::Catalogue>> LoadCatalogue(std::string_view name,
                                                                      std::span<const std::string> rule_folders,
                                                                      const DeviceTable& devices);

}  // namespace firstpick
