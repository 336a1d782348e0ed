// dlsym on libMIOpen's own handle looks past preloaded libraries. This one gives the shim's function instead.
#define _GNU_SOURCE
#include <stdatomic.h>

#include "integrations/miopen/loader.h"

// Null unless `handle` has the function from the process's only libMIOpen, and the shim stands in for it.
__attribute__((noinline)) static void* StandIn(FirstpickDlsym* plain, void* handle, const char* name) {
  const LoadedMiopens loaded = FindLoadedMiopens();
  void* const wanted = plain(handle, name);
  Dl_info owner;
  if (loaded.count != 1 || !wanted || !dladdr(wanted, &owner) || strcmp(owner.dli_fname, loaded.first_path) != 0) {
    return NULL;
  }
  void* const shim = dlopen("libfirstpick_miopen.so", RTLD_LAZY | RTLD_NOLOAD);
  return shim ? plain(shim, name) : NULL;
}

void* dlsym(void* handle, const char* name) {
  static FirstpickDlsym* _Atomic known;
  FirstpickDlsym* plain = known;
  if (!plain) known = plain = PlainDlsym();
  if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && strncmp(name, "miopen", 6) == 0) {
    void* const stand_in = StandIn(plain, handle, name);
    if (stand_in) return stand_in;
  }
  // This must compile to a jump: RTLD_NEXT and RTLD_DEFAULT depend on who the caller is.
  return plain(handle, name);
}
