#include "backends/kernels/code_cache.h"

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <sstream>

#include "engine/io/atomic_file.h"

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
  AtomicFile file(PathOf(key));
  file.Append(std::string(key).append(Digest(code)).append(code));
  static_cast<void>(file.Commit());  // a failure costs only another compilation
}

std::string CodeCache::PathOf(std::string_view key) const { return folder_ + "/" + Digest(key) + ".code"; }

}  // namespace firstpick::kernels
