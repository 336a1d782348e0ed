#include "engine/miopen/origin.h"

#include "engine/base/status.h"

namespace firstpick {
namespace {

absl::Status OfAnotherDevice(const DbFile& file, const Device& device) {
  const std::string& measured_on = file.provenance.device;
  return BadInput("it %s, and the device is %s",
                  measured_on.empty() ? "is named for " + file.device->Name() : "was measured on " + measured_on,
                  device.Name());
}

}  // namespace

absl::Status CheckArchitecture(const DbFile& file, const Device& device) {
  // A side file may name a device that this release does not know.
  const bool fits = file.device ? file.device->architecture == device.architecture : file.provenance.device.empty();
  return fits ? absl::OkStatus() : OfAnotherDevice(file, device);
}

absl::Status CheckDevice(const DbFile& file, const Device& device) {
  if (file.device && file.device->units != device.units) return OfAnotherDevice(file, device);
  return CheckArchitecture(file, device);
}

absl::Status CheckCatalogue(const DbFile& file, Operation operation, std::string_view catalogue) {
  const std::string& own = file.provenance.catalogue(operation);
  if (own.empty() || own == catalogue) return absl::OkStatus();
  return BadInput("it has measurements of the %s catalogue", own);
}

}  // namespace firstpick
