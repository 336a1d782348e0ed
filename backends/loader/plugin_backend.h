// The engine's Backend over one plugin's C table.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "backends/loader/loader.h"
#include "engine/run/backend.h"

namespace firstpick {

// The file stays loaded for the life of the process, as GPU runtimes leave threads and exit handlers behind.
absl::StatusOr<std::unique_ptr<Backend>> OpenPlugin(const std::string& path, const BackendOptions& options,
                                                    const std::string& code_cache);

}  // namespace firstpick
