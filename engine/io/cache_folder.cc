#include "engine/io/cache_folder.h"

#include <cstdlib>
#include <utility>

namespace firstpick {

std::string UsualCacheFolder() {
  for (const auto& [name, suffix] :
       {std::pair("FIRSTPICK_CACHE", ""), {"XDG_CACHE_HOME", "/firstpick"}, {"HOME", "/.cache/firstpick"}}) {
    const char* const folder = std::getenv(name);
    if (folder != nullptr && *folder != '\0') return std::string(folder) + suffix;
  }
  return "";
}

}  // namespace firstpick
