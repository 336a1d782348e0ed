// Compiled code on disk. It only saves time, so a file that is damaged or cannot be written is no error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace firstpick::kernels {

// A key holds everything that the code depends on: source, options, target and compiler version.
// Many processes may share a folder.
class CodeCache {
 public:
  // With a null folder, nothing is kept.
  explicit CodeCache(const char* folder);

  std::optional<std::string> Find(std::string_view key) const;
  void Store(std::string_view key, std::string_view code) const;

 private:
  std::string PathOf(std::string_view key) const;

  std::string folder_;
};

}  // namespace firstpick::kernels
