#include "engine/miopen/environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "engine/base/status.h"
#include "engine/base/text.h"

namespace firstpick {

Environment Environment::OfThisProcess() {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"ROCM_PATH", "HOME", "PATH", "FIRSTPICK_CACHE", "XDG_CACHE_HOME", "HSA_OVERRIDE_GFX_VERSION"});
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view name = TakeUntil(value, '=');
    if (name.starts_with("MIOPEN_") || std::ranges::count(kOthers, name) > 0) variables.emplace(name, value);
  }
  return Environment(std::move(variables));
}

Environment Environment::WithDefault(std::string name, std::string value) const {
  Environment copy = *this;
  if (Text(name).empty()) copy.variables_[std::move(name)] = std::move(value);
  return copy;
}

std::string_view Environment::Text(std::string_view name) const {
  const auto found = variables_.find(name);
  return found != variables_.end() ? found->second : std::string_view();
}

absl::StatusOr<std::optional<bool>> Environment::Switch(std::string_view name) const {
  constexpr auto kOn = std::to_array<std::string_view>({"1", "yes", "on", "true", "enable", "enabled"});
  constexpr auto kOff = std::to_array<std::string_view>({"0", "no", "off", "false", "disable", "disabled"});
  const std::string value = ToLower(Text(name));
  if (value.empty()) return std::nullopt;
  if (std::ranges::count(kOn, value) > 0) return true;
  if (std::ranges::count(kOff, value) > 0) return false;
  return BadInput("%s is %s, but must be 0 or 1", name, Quoted(Text(name)));
}

std::vector<std::string> Environment::UserDbFolders() const {
  std::string_view folder = Text("MIOPEN_USER_DB_PATH");
  if (folder.empty()) folder = "~/.config/miopen";
  if (!ConsumePrefix(folder, "~")) return {std::string(folder)};
  if (Text("HOME").empty()) return {};
  return {std::string(Text("HOME")).append(folder)};
}

std::vector<std::string> Environment::SystemDbFolders() const {
  if (const std::string_view folder = Text("MIOPEN_SYSTEM_DB_PATH"); !folder.empty()) return {std::string(folder)};
  if (const std::string_view rocm = Text("ROCM_PATH"); !rocm.empty()) return {std::string(rocm) + "/share/miopen/db"};
  return {"/opt/rocm/share/miopen/db", "/usr/share/miopen/db"};
}

std::string Environment::CacheFolder() const {
  for (const auto& [name, suffix] :
       {std::pair("FIRSTPICK_CACHE", ""), {"XDG_CACHE_HOME", "/firstpick"}, {"HOME", "/.cache/firstpick"}}) {
    if (const std::string_view folder = Text(name); !folder.empty()) return std::string(folder) + suffix;
  }
  return "";
}

}  // namespace firstpick
