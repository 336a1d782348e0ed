// Part of the preloaded library. Before a Python starts, it puts the adapter's folder in front of PYTHONPATH, so that
// the adapter is found whatever a script or a container's image has set that variable to.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern void Py_Initialize(void) __attribute__((weak));

__attribute__((constructor)) static void AddToPythonPath(void) {
  static const char in_this_library;
  Dl_info library;
  if (!Py_Initialize || !dladdr(&in_this_library, &library)) return;
  const char* const slash = strrchr(library.dli_fname, '/');
  const char* const set = getenv("PYTHONPATH");
  const char* const rest = set ? set : "";
  char* path = NULL;
  if (!slash) return;
  const int folder_length = (int)(slash - library.dli_fname);
  if (asprintf(&path, "%.*s/python%s%s", folder_length, library.dli_fname, *rest ? ":" : "", rest) < 0) return;
  const size_t own_length = strcspn(path, ":");
  const int is_in_front = strcspn(rest, ":") == own_length && strncmp(rest, path, own_length) == 0;
  if (!is_in_front) setenv("PYTHONPATH", path, 1);
  free(path);
}
