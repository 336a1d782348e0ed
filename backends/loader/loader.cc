#include "backends/loader/loader.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "backends/loader/plugin_backend.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/io/file.h"

namespace firstpick {
namespace {

struct PluginFile {
  std::string path;
  std::string architecture;  // empty for a general plugin
};

std::vector<std::string> SearchPath(const BackendOptions& options) {
  std::vector<std::string> folders = options.plugin_path;
  std::error_code error;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", error);
  if (!error) {
    folders.push_back(program.parent_path());
    folders.push_back(program.parent_path().parent_path() / "lib/firstpick");
  }
  return folders;
}

std::vector<PluginFile> FindPlugins(std::span<const std::string> folders, std::string_view stem) {
  std::vector<PluginFile> found;
  for (const std::string& folder : folders) {
    for (const std::string& path : ListFolder(folder).value_or(std::vector<std::string>())) {
      std::string_view rest = BaseName(path);
      if (ConsumePrefix(rest, stem) && ConsumeSuffix(rest, ".so") && (rest.empty() || ConsumePrefix(rest, "."))) {
        found.push_back({path, std::string(rest)});
      }
    }
  }
  return found;
}

absl::StatusOr<std::unique_ptr<Backend>> OpenBest(std::span<const PluginFile> files, const BackendOptions& options) {
  const std::string cache = CacheSubfolder(options, "code");
  const auto open = [&](const PluginFile& file) { return OpenPlugin(file.path, options, cache); };
  const auto general = std::ranges::find(files, "", &PluginFile::architecture);
  absl::Status failure;
  if (general != files.end()) {
    absl::StatusOr<std::unique_ptr<Backend>> backend = open(*general);
    if (backend.ok()) {
      const auto special = std::ranges::find(files, (*backend)->info().architecture, &PluginFile::architecture);
      if (special == files.end()) return backend;
      backend->reset();
      return open(*special);
    }
    failure = backend.status();
  }
  // Only a plugin can say what the device is, so each is asked.
  for (const PluginFile& file : files) {
    if (file.architecture.empty()) continue;
    absl::StatusOr<std::unique_ptr<Backend>> backend = open(file);
    if (backend.ok() && (*backend)->info().architecture == file.architecture) return backend;
    failure.Update(backend.ok() ? absl::UnavailableError(absl::StrFormat("%s is not for this device, a %s", file.path,
                                                                         (*backend)->info().architecture))
                                : backend.status());
  }
  return failure;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> OpenBackend(const BackendOptions& options) {
  std::string stem = "libfirstpick_" + options.name;
  std::ranges::replace(stem, '-', '_');
  const std::vector<std::string> folders = SearchPath(options);
  const std::vector<PluginFile> files = FindPlugins(folders, stem);
  if (files.empty() && !ParseEnum<size_t>(kBackendNames, options.name)) {
    return BadInput("%s (the backends are hip, level-zero and cpu)",
                    UnknownName("backend", options.name, kBackendNames));
  }
  absl::StatusOr<std::unique_ptr<Backend>> backend =
      files.empty() ? absl::UnavailableError(absl::StrFormat("no %s.so in %s", stem, Join(folders, ", ")))
                    : OpenBest(files, options);
  if (backend.ok() || absl::IsResourceExhausted(backend.status())) return backend;
  return absl::UnavailableError(
      absl::StrFormat("backend %s is unavailable: %s", options.name, backend.status().message()));
}

std::string CacheSubfolder(const BackendOptions& options, std::string_view name) {
  if (options.cache_folder.empty()) return "";
  const std::filesystem::path folder = std::filesystem::path(options.cache_folder) / name;
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? "" : folder.string();
}

}  // namespace firstpick
