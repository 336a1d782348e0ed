// Debian leaves MIOpen's assembly sources out. Preloaded, this gives each as an empty file, so that its solver still
// builds.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#define GET_KERNEL_SOURCE _ZN6miopen12GetKernelSrcERKNSt10filesystem7__cxx114pathE
#define QUOTE(name) #name
#define NAME(name) QUOTE(name)

typedef struct {
  size_t size;
  const char* data;
} View;

View GET_KERNEL_SOURCE(const char* const* path) {
  const char* extension = strrchr(*path, '.');
  if (extension && strcmp(extension, ".s") == 0) return (View){1, "\n"};
  View (*real)(const char* const*) = dlsym(dlopen("libMIOpen.so.1", RTLD_LAZY | RTLD_NOLOAD), NAME(GET_KERNEL_SOURCE));
  return real(path);
}
