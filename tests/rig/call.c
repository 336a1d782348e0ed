// call WAY [OPTION...]: loads libcalls.so as Python loads PyTorch, late and with local scope, and runs it.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* const library = dlopen("libcalls.so", RTLD_NOW | RTLD_LOCAL);
  if (!library) return fprintf(stderr, "%s\n", dlerror()), 1;
  return ((int (*)(int, char**))dlsym(library, "Main"))(argc, argv);
}
