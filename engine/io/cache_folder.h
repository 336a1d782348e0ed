// Where firstpick keeps what it learns.
#pragma once

#include <string>

namespace firstpick {

// FIRSTPICK_CACHE, else firstpick/ in the user's cache folder; empty if the environment names none. It may not exist.
std::string UsualCacheFolder();

}  // namespace firstpick
