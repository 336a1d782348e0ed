// Finds a backend's plugin, checks its version, and opens a device through it.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/run/backend.h"

namespace firstpick {

// The backends that the project ships. A plugin of any other name loads too.
inline constexpr std::array<std::string_view, 3> kBackendNames = {"hip", "level-zero", "cpu"};

struct BackendOptions {
  std::string name;
  // Searched in order, before the program's own folder and ../lib/firstpick from there.
  std::vector<std::string> plugin_path{};
  int ordinal = 0;             // which of the runtime's devices
  std::string cache_folder{};  // for compiled code and first-use checks; made if missing; empty for none
  // Level Zero: the context and device that own the caller's buffers.
  void* native_context = nullptr;
  void* native_device = nullptr;
};

// Loads libfirstpick_NAME.ARCHITECTURE.so if there is one for the device, else libfirstpick_NAME.so. A name that is
// neither shipped nor found is bad input; every other failure is kUnavailable.
absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const BackendOptions& options);

// The named folder under the options' cache, made if missing; empty if there is no cache or it cannot be made.
std::string CacheSubfolder(const BackendOptions& options, std::string_view name);

}  // namespace firstpick
