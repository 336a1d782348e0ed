// MIOpen's environment variables. The library looks at them only when it is handed a snapshot.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace firstpick {

class Environment {
 public:
  using Variables = std::map<std::string, std::string, std::less<>>;

  Environment() = default;
  explicit Environment(Variables variables) : variables_(std::move(variables)) {}

  static Environment OfThisProcess();

  // A copy in which the variable has this value, unless it is set already.
  Environment WithDefault(std::string name, std::string value) const;

  // Empty when it is unset.
  std::string_view Text(std::string_view name) const;
  // Nothing when it is unset. As in MIOpen, a value that is no form of yes or no is an error.
  absl::StatusOr<std::optional<bool>> Switch(std::string_view name) const;

  // Where MIOpen would look, the first that exists counting.
  std::vector<std::string> UserDbFolders() const;
  std::vector<std::string> SystemDbFolders() const;
  // FIRSTPICK_CACHE, else firstpick/ in the user's cache folder; empty if the environment names none. It may not exist.
  std::string CacheFolder() const;

 private:
  Variables variables_;
};

}  // namespace firstpick
