// Preloaded into everything on the rig, this stands between libMIOpen and the sources and cache of its kernels.
// It can also give the library another version.
#define _GNU_SOURCE
#include <dlfcn.h>

#include "settings.h"

#define GET_KERNEL_SOURCE _ZN6miopen12GetKernelSrcERKNSt10filesystem7__cxx114pathE
#define LOAD_BINARY \
  _ZN6miopen10LoadBinaryERKNS_16TargetPropertiesEmRKNSt10filesystem7__cxx114pathERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE
#define QUOTE(name) #name
#define REAL(name) ((__typeof__(&name))dlsym(dlopen("libMIOpen.so.1", RTLD_LAZY | RTLD_NOLOAD), QUOTE(name)))

// As libstdc++ lays out a string_view and a vector<char>. A path starts with a pointer to its text.
typedef struct {
  size_t size;
  const char* data;
} View;
typedef struct {
  char *begin, *end, *capacity;
} Bytes;

// Debian leaves the assembly sources out. An empty file lets their solvers build.
View GET_KERNEL_SOURCE(const char* const* path) {
  if (IsListed("RIG_FAIL_COMPILE", *path)) return (View){7, "broken\n"};
  const char* extension = strrchr(*path, '.');
  if (extension && strcmp(extension, ".s") == 0) return (View){1, "\n"};
  return REAL(GET_KERNEL_SOURCE)(path);
}

// Looks in the cache of compiled kernels. What it does not find, MIOpen compiles.
Bytes LOAD_BINARY(const void* target, size_t units, const char* const* path, const void* options) {
  Bytes found = {0};
  if (IsListed("RIG_FAIL_COMPILE", *path)) {
    // A miss, so that the broken source is compiled.
  } else if (strcmp(Setting("RIG_COMPILE", "1"), "0") == 0) {
    char* const code = calloc(1, 64);
    found = (Bytes){code, code + 64, code + 64};
  } else {
    found = REAL(LOAD_BINARY)(target, units, path, options);
  }
  if (found.begin == found.end) Trace("compile", *path);
  return found;
}

int miopenGetVersion(size_t* major, size_t* minor, size_t* patch) {
  if (sscanf(Setting("RIG_VERSION", ""), "%zu.%zu.%zu", major, minor, patch) == 3) return 0;
  return REAL(miopenGetVersion)(major, minor, patch);
}
