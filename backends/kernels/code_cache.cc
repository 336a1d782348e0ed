#include "backends/kernels/code_cache.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace firstpick::kernels {
namespace {

constexpr size_t kDigestLength = 16;

// In hexadecimal. Another C++ library may hash otherwise, which costs only a compilation.
std::string Digest(std::string_view bytes) {
  const uint64_t hash = std::hash<std::string_view>()(bytes);
  char text[kDigestLength + 1];
  std::snprintf(text, sizeof text, "%016" PRIx64, hash);
  return text;
}

}  // namespace

CodeCache::CodeCache(const char* folder) : folder_(folder == nullptr ? "" : folder) {}

// A file is the key, the code's digest, and the code.
std::optional<std::string> CodeCache::Find(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  std::ostringstream stream;
  stream << std::ifstream(PathOf(key), std::ios::binary).rdbuf();
  const std::string_view file = stream.view();
  if (!file.starts_with(key) || file.size() < key.size() + kDigestLength) return std::nullopt;
  const std::string_view code = file.substr(key.size() + kDigestLength);
  if (file.substr(key.size(), kDigestLength) != Digest(code)) return std::nullopt;
  return std::string(code);
}

void CodeCache::Store(std::string_view key, std::string_view code) const {
  if (folder_.empty()) return;
  const std::string path = PathOf(key), file = std::string(key).append(Digest(code)).append(code);
  std::string aside = path + ".XXXXXX";
  const int descriptor = mkstemp(aside.data());
  if (descriptor < 0) return;
  const bool whole = write(descriptor, file.data(), file.size()) == static_cast<ssize_t>(file.size());
  if (close(descriptor) != 0 || !whole || std::rename(aside.c_str(), path.c_str()) != 0) unlink(aside.c_str());
}

std::string CodeCache::PathOf(std::string_view key) const { return folder_ + "/" + Digest(key) + ".code"; }

}  // namespace firstpick::kernels
