// The example plugin, with a table that goes on beyond the host's.
#define firstpick_backend example_backend
#include "examples/own_solvers/plugin.c"
#undef firstpick_backend

const fp_backend* firstpick_backend(void) {
  static struct {
    fp_backend known;
    void (*later[3])(void);
  } table = {.later = {abort, abort, abort}};
  table.known = *example_backend();
  table.known.size = sizeof table;
  return &table.known;
}
