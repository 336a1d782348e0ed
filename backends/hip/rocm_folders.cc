#include "backends/hip/rocm_folders.h"

#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>
#include <string_view>

namespace firstpick::plugin {
namespace {

namespace fs = std::filesystem;

std::string VariableOrEmpty(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::set<fs::path> ChildrenNamed(const fs::path& folder, std::string_view start) {
  std::set<fs::path> children;
  std::error_code error;
  for (fs::directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    if (it->path().filename().string().starts_with(start)) children.insert(it->path());
  }
  return children;
}

void AddPipFolders(const fs::path& prefix, std::vector<std::string>& folders) {
  if (!prefix.is_absolute()) return;
  for (const fs::path& python : ChildrenNamed(prefix / "lib", "python3")) {
    for (const char* const packages : {"site-packages", "dist-packages"}) {
      for (const fs::path& part : ChildrenNamed(python / packages, "_rocm_sdk_")) folders.push_back(part / "lib");
    }
  }
}

}  // namespace

std::vector<std::string> RocmFolders() {
  std::vector<std::string> folders;
  if (const std::string root = VariableOrEmpty("ROCM_PATH"); !root.empty()) folders.push_back(root + "/lib");
  std::istringstream path(VariableOrEmpty("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) AddPipFolders(fs::path(folder).parent_path(), folders);
  AddPipFolders(fs::path(VariableOrEmpty("HOME")) / ".local", folders);
  folders.emplace_back("/opt/rocm/lib");
  return folders;
}

}  // namespace firstpick::plugin
