// A plugin that the loader must turn away: its table has the version VERSION, and no functions.
#include "backends/abi/backend.h"

#ifndef VERSION
#define VERSION FP_ABI_VERSION
#endif

const fp_backend* firstpick_backend() {
  static constexpr fp_backend kTable = [] {
    fp_backend table{};
    table.size = sizeof table;
    table.abi_version = VERSION;
    return table;
  }();
  return &kTable;
}
