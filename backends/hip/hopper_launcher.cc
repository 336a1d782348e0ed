#include "backends/hip/hopper_launcher.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace firstpick::hip {
namespace {

// CUlaunchAttribute and CUlaunchConfig.
struct Attribute {
  int id;
  alignas(8) std::array<uint32_t, 16> value;
};

struct Config {
  std::array<uint32_t, 3> grid, block;
  uint32_t shared_bytes;
  void* stream;
  const Attribute* attributes;
  uint32_t attribute_count;
};

constexpr int kClusterSize = 4, kStartsEarly = 6;

}  // namespace

HopperLauncher::HopperLauncher(const Runtime& runtime) : runtime_(runtime) {
  const SharedLibrary driver = LoadNvidiaDriver();
  driver.Bind(launch_, "cuLaunchKernelEx");
  driver.Bind(call_on_host_, "cuLaunchHostFunc");
  driver.Bind(encode_tiled_, "cuTensorMapEncodeTiled");
  driver.Bind(encode_unfolding_, "cuTensorMapEncodeIm2col");
}

void HopperLauncher::Launch(void* function, kernels::Launch& launch, std::array<void*, 3> addresses,
                            const fp_buffers& buffers) const {
  std::array<Attribute, 2> attributes = {{{kStartsEarly, {1}}, {kClusterSize, {1, 1, 1}}}};
  Config config = {
      {launch.blocks, 1, 1}, {kernels::kBlockThreads, 1, 1}, launch.shared_bytes, buffers.stream, attributes.data(), 1};
  std::array<EncodedMap, 3> maps{};
  if (const std::optional<kernels::HopperLaunch>& hopper = launch.hopper) {
    for (size_t i = 0; i < maps.size(); ++i) {
      if (hopper->maps[i].sizes[0] > 0) Encode(hopper->maps[i], addresses[i], maps[i]);
    }
    if (hopper->cluster == 1)
      config.grid[0] = std::min(launch.blocks, static_cast<uint32_t>(runtime_.description().units));
    attributes[0].value[0] = hopper->starts_early ? 1 : 0;
    config.block[0] = kernels::HopperLaunch::kThreads;
    attributes[1].value[0] = hopper->cluster;
    if (hopper->cluster > 1) config.attribute_count = 2;
  }
  std::array factors = {buffers.bias, buffers.x_scale, buffers.w_scale, buffers.y_scale};
  std::array<void*, 6> arguments = {static_cast<void*>(&addresses[0]),
                                    static_cast<void*>(&addresses[1]),
                                    static_cast<void*>(&addresses[2]),
                                    launch.arguments.data(),
                                    maps.data(),
                                    static_cast<void*>(factors.data())};
  runtime_.Check(launch_(&config, function, arguments.data(), nullptr), "launch a kernel");
}

void HopperLauncher::MakeWayFor(size_t launches, void* stream) const {
  constexpr size_t kMostQueued = 1000;
  const auto stall = [](void* count) {
    std::this_thread::sleep_for(std::chrono::microseconds(8) * reinterpret_cast<uintptr_t>(count));
  };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the argument is a number
  runtime_.Check(call_on_host_(stream, stall, reinterpret_cast<void*>(std::min(launches, kMostQueued))),
                 "stall a stream");
}

void HopperLauncher::Encode(const kernels::TensorMap& map, void* operand, EncodedMap& encoded) const {
  constexpr int kSixteenBits = 1, kRank = 5, kSwizzle128 = 3, kFetch128 = 2;
  void* const address = static_cast<uint16_t*>(operand) + map.origin;
  runtime_.Check(map.unfolds
                     ? encode_unfolding_(&encoded, kSixteenBits, kRank, address, map.sizes.data(),
                                         map.stride_bytes.data(), map.lower.data(), map.upper.data(), map.box[0],
                                         map.box[1], map.steps.data(), 0, kSwizzle128, kFetch128, 0)
                     : encode_tiled_(&encoded, kSixteenBits, kRank, address, map.sizes.data(), map.stride_bytes.data(),
                                     map.box.data(), map.steps.data(), 0, kSwizzle128, kFetch128, 0),
                 "describe a tensor to the copy engine");
}

}  // namespace firstpick::hip
