// What the preloaded C libraries share with the picker that they load.
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <string.h>

// NOLINTBEGIN(google-readability-casting): this is C as well.

// The picker's stand-in for one of MIOpen's functions.
typedef struct {
  const char* name;
  void* function;
} FirstpickAnswer;

// The picker's entry. `find` gives MIOpen's and HIP's own functions. The list ends with a null name, and is null itself
// if MIOpen is to be left alone.
typedef const FirstpickAnswer* FirstpickStart(void* (*find)(const char*), const char* miopen_path, const char* folder);

typedef void* FirstpickDlsym(void*, const char*);

// The C library's own dlsym, which never gives firstpick's functions for MIOpen's.
static inline FirstpickDlsym* PlainDlsym(void) { return (FirstpickDlsym*)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"); }

typedef struct {
  int count;
  const char* first_path;
} LoadedMiopens;

static inline int CountIfMiopen(struct dl_phdr_info* object, size_t size, void* data) {
  LoadedMiopens* const loaded = (LoadedMiopens*)data;
  const char* const slash = strrchr(object->dlpi_name, '/');
  const char* const name = slash ? slash + 1 : object->dlpi_name;
  // A wheel may rename it, as in libMIOpen-0a1b2c3d.so.
  const int is_miopen = strncmp(name, "libMIOpen.", 10) == 0 || strncmp(name, "libMIOpen-", 10) == 0;
  if (is_miopen && loaded->count++ == 0) loaded->first_path = object->dlpi_name;
  (void)size;
  return 0;
}

static inline LoadedMiopens FindLoadedMiopens(void) {
  LoadedMiopens loaded = {0, NULL};
  dl_iterate_phdr(CountIfMiopen, &loaded);
  return loaded;
}

// NOLINTEND(google-readability-casting)
