// The rig's variables, which README.md lists.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline const char* Setting(const char* name, const char* usual) { return getenv(name) ? getenv(name) : usual; }

// Whether `text` holds one of the variable's comma-separated parts.
static inline int IsListed(const char* variable, const char* text) {
  char part[64];
  int used;
  for (const char* p = Setting(variable, ""); sscanf(p, "%63[^,]%n", part, &used) == 1; p += used + (p[used] == ',')) {
    if (strstr(text, part)) return 1;
  }
  return 0;
}

static inline void Trace(const char* event, const char* name) {
  if (getenv("RIG_TRACE")) fprintf(stderr, "%s %s\n", event, name);
}
