#include "backends/level_zero/context.h"

#include <array>
#include <charconv>
#include <vector>

namespace firstpick::level_zero {
namespace {

using plugin::Failure;

constexpr uint32_t kIntel = 0x8086;

std::string Hex(uint32_t value) {
  std::array<char, 8> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr};
}

// The two calls of an enumeration: for the count, then for the items.
template <typename Item, typename Call>
std::vector<Item> Enumerate(std::string_view name, const Call& call, Item blank = {}) {
  uint32_t count = 0;
  Check(call(&count, nullptr), name, FP_UNAVAILABLE);
  std::vector<Item> items(count, blank);
  if (count > 0) Check(call(&count, items.data()), name, FP_UNAVAILABLE);
  return items;
}

struct Gpu {
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
};

std::vector<Gpu> ListGpus() {
  if (const ze_result_t result = zeInit(ZE_INIT_FLAG_GPU_ONLY); result != ZE_RESULT_SUCCESS) {
    throw Failure(FP_UNAVAILABLE, "Level Zero found no GPU with a driver (zeInit gave 0x" + Hex(result) + ")");
  }
  std::vector<Gpu> gpus;
  for (ze_driver_handle_t driver : Enumerate<ze_driver_handle_t>("zeDriverGet", zeDriverGet)) {
    const auto list = [driver](uint32_t* count, ze_device_handle_t* out) { return zeDeviceGet(driver, count, out); };
    for (ze_device_handle_t device : Enumerate<ze_device_handle_t>("zeDeviceGet", list))
      gpus.push_back({driver, device});
  }
  return gpus;
}

// By PCI id. A device of another family goes by its id, which the table of devices does not know.
std::string ArchitectureOf(const ze_device_properties_t& properties) {
  const uint32_t id = properties.deviceId;
  if (properties.vendorId == kIntel) {
    if (id >> 4 == 0x0BD || id == 0x0B69 || id == 0x0B6E) return "pvc";
    if (id >= 0x5690 && id <= 0x56CF) return "dg2";
    if (id >> 8 == 0xE2) return "bmg";
  }
  return "pci" + Hex(properties.vendorId) + "x" + Hex(id);
}

int64_t MemoryBytes(ze_device_handle_t device) {
  const auto list = [device](uint32_t* count, ze_device_memory_properties_t* out) {
    return zeDeviceGetMemoryProperties(device, count, out);
  };
  const auto blank = Typed<ze_device_memory_properties_t>(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES);
  uint64_t bytes = 0;
  for (const auto& memory : Enumerate("zeDeviceGetMemoryProperties", list, blank)) bytes += memory.totalSize;
  return static_cast<int64_t>(bytes);
}

}  // namespace

void Check(ze_result_t result, std::string_view call, int32_t code) {
  if (result == ZE_RESULT_SUCCESS) return;
  const bool no_memory = result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY ||
                         result == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY || result == ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  throw Failure(no_memory ? FP_NO_MEMORY : code,
                std::string(call) + " gave 0x" + Hex(result) + (no_memory ? " (no memory for it)" : ""));
}

Context::Context(const fp_options& options)
    : device(static_cast<ze_device_handle_t>(options.native_device)),
      handle(static_cast<ze_context_handle_t>(options.native_context)) {
  if ((device == nullptr) != (handle == nullptr)) {
    throw Failure(FP_UNAVAILABLE, "give both a native context and a native device, or neither");
  }
  const std::vector<Gpu> gpus = ListGpus();
  if (device == nullptr) {
    if (static_cast<size_t>(options.ordinal) >= gpus.size()) {
      throw Failure(FP_UNAVAILABLE, "there is no GPU " + std::to_string(options.ordinal) + "; Level Zero lists " +
                                        std::to_string(gpus.size()));
    }
    const Gpu& gpu = gpus[static_cast<size_t>(options.ordinal)];
    const auto descriptor = Typed<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    FP_ZE(zeContextCreate, gpu.driver, &descriptor, &handle);
    owned_.reset(handle);
    device = gpu.device;
  }
  auto engines = Typed<ze_eu_count_ext_t>(ZE_STRUCTURE_TYPE_EU_COUNT_EXT);
  properties.pNext = &engines;
  FP_ZE(zeDeviceGetProperties, device, &properties);
  properties.pNext = nullptr;
  // The counts of slices and sub-slices are only maxima. An older driver gives no total, and they must then do.
  const int64_t cores = engines.numTotalEUs > 0 && properties.numEUsPerSubslice > 0
                            ? int64_t{engines.numTotalEUs / properties.numEUsPerSubslice}
                            : int64_t{properties.numSlices} * properties.numSubslicesPerSlice;
  description = {.architecture = ArchitectureOf(properties),
                 .product = properties.name,
                 .runtime = "Level Zero",
                 .units = cores,
                 .memory_bytes = MemoryBytes(device)};
  // A caller's device may be a sub-device, which is not in the list. Its driver is then known only if there is one.
  for (const Gpu& gpu : gpus) {
    if (gpu.device != device && gpus.front().driver != gpus.back().driver) continue;
    auto driver = Typed<ze_driver_properties_t>(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
    FP_ZE(zeDriverGetProperties, gpu.driver, &driver);
    description.runtime += ", driver 0x" + Hex(driver.driverVersion);
    break;
  }
}

uint32_t Context::ComputeGroup() const {
  const auto list = [this](uint32_t* count, ze_command_queue_group_properties_t* out) {
    return zeDeviceGetCommandQueueGroupProperties(device, count, out);
  };
  const auto groups =
      Enumerate("zeDeviceGetCommandQueueGroupProperties", list,
                Typed<ze_command_queue_group_properties_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES));
  for (uint32_t i = 0; i < groups.size(); ++i) {
    if ((groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0) return i;
  }
  throw Failure(FP_UNAVAILABLE, "the device has no queue for kernels");
}

}  // namespace firstpick::level_zero
