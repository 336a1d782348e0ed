// Where ROCm's libraries may be, if the loader's search path lacks them.
#pragma once

#include <string>
#include <vector>

namespace firstpick::plugin {

// Those of ROCM_PATH, of the ROCm that pip has put in the Python environments on PATH or in ~/.local, and of /opt/rocm.
std::vector<std::string> RocmFolders();

}  // namespace firstpick::plugin
