// libfirstpick_miopen.so: stands in front of libMIOpen, and loads the picker when the program first calls it.
// It needs only the C library, so it costs a process that never calls MIOpen next to nothing.
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "integrations/miopen/loader.h"

enum { kNotInitialized = 1 };

static pthread_once_t started = PTHREAD_ONCE_INIT;
static __thread const void* first_caller;
static void* miopen;  // the library that the picker works with
static const char* miopen_path;
static const FirstpickAnswer* answers;
static atomic_bool several_miopens;
static __thread int depth;  // of calls through the shim

// The function that the object at `address` would have been linked to, or null.
static void* FindFor(const void* address, const char* name) {
  void* found = PlainDlsym()(RTLD_NEXT, name);
  Dl_info object;
  void* const scope = !found && dladdr(address, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!scope) return found;
  found = PlainDlsym()(scope, name);
  dlclose(scope);
  return found;
}

// Other preloaded libraries, such as tracers, keep their place before MIOpen.
static void* Find(const char* name) {
  void* const next = PlainDlsym()(RTLD_NEXT, name);
  return next || !miopen ? next : PlainDlsym()(miopen, name);
}

// The path of the libMIOpen that a caller is linked to, or null.
static const char* MiopenOf(const void* caller) {
  Dl_info owner;
  void* const function = FindFor(caller, "miopenGetErrorString");
  return function && dladdr(function, &owner) ? owner.dli_fname : NULL;
}

static void Start(void) {
  miopen_path = MiopenOf(first_caller);
  if (!miopen_path) miopen_path = FindLoadedMiopens().first_path;
  // A program that found the shim's functions by name may not have loaded any.
  miopen =
      miopen_path ? dlopen(miopen_path, RTLD_LAZY | RTLD_NOLOAD) : dlopen(miopen_path = "libMIOpen.so.1", RTLD_LAZY);
  Dl_info self;
  static char folder[PATH_MAX];
  if (!miopen || !dladdr(&started, &self) || !strrchr(self.dli_fname, '/')) return;

  char path[PATH_MAX + 32];
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
  snprintf(path, sizeof path, "%s/libfirstpick_miopen_picker.so", folder);
  void* const picker = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  FirstpickStart* const start = picker ? (FirstpickStart*)PlainDlsym()(picker, "FirstpickStartPicker") : NULL;
  if (start) {
    answers = start(Find, miopen_path, folder);
  } else {
    fprintf(stderr, "firstpick: %s; MIOpen is left alone\n", dlerror());
  }
  dlerror();
}

static void* Target(void* _Atomic* usual, const char* name, bool creates, const void* caller) {
  // From MIOpen itself, or from a tracer that asked dlsym for MIOpen's function.
  if (depth > 1) return miopen ? PlainDlsym()(miopen, name) : NULL;
  if (!*usual) {
    first_caller = caller;
    pthread_once(&started, Start);
    const FirstpickAnswer* answer = answers;
    while (answer && answer->name && strcmp(answer->name, name) != 0) ++answer;
    *usual = answer && answer->name && Find(name) ? answer->function : Find(name);
  }
  // Two wheels can each bring a libMIOpen, and neither takes the other's objects. The second is left alone.
  if (creates && FindLoadedMiopens().count > 1) several_miopens = 1;
  const char* const path = several_miopens ? MiopenOf(caller) : NULL;
  return path && strcmp(path, miopen_path) != 0 ? FindFor(caller, name) : *usual;
}

// Every argument is a pointer or an integer, which the calling convention passes alike, so only their number matters.
#define WORDS_1(T) T a
#define WORDS_2(T) WORDS_1(T), T b
#define WORDS_3(T) WORDS_2(T), T c
#define WORDS_6(T) WORDS_3(T), T d, T e, T f
#define WORDS_8(T) WORDS_6(T), T g, T h
#define WORDS_11(T) WORDS_8(T), T i, T j, T k
#define WORDS_13(T) WORDS_11(T), T l, T m
#define WORDS_14(T) WORDS_13(T), T n

#define STAND_IN(name, count)                                                                        \
  int name(WORDS_##count(void*)) {                                                                   \
    static void* _Atomic usual;                                                                      \
    ++depth;                                                                                         \
    __typeof__(&name) const target =                                                                 \
        Target(&usual, #name, strncmp(#name, "miopenCreate", 12) == 0, __builtin_return_address(0)); \
    const int status = target ? target(WORDS_##count()) : kNotInitialized;                           \
    --depth;                                                                                         \
    return status;                                                                                   \
  }

#define STAND_IN_FOR_PASS(pass)                          \
  STAND_IN(miopenConvolution##pass##GetWorkSpaceSize, 6) \
  STAND_IN(miopenFindConvolution##pass##Algorithm, 14)   \
  STAND_IN(miopenConvolution##pass, 13)                  \
  STAND_IN(miopenConvolution##pass##GetSolutionCount, 6) \
  STAND_IN(miopenConvolution##pass##GetSolution, 8)      \
  STAND_IN(miopenConvolution##pass##CompileSolution, 6)  \
  STAND_IN(miopenConvolution##pass##Immediate, 11)

STAND_IN_FOR_PASS(Forward)
STAND_IN_FOR_PASS(BackwardData)
STAND_IN_FOR_PASS(BackwardWeights)

STAND_IN(miopenCreate, 1)
STAND_IN(miopenCreateWithStream, 2)
STAND_IN(miopenDestroy, 1)
STAND_IN(miopenEnableProfiling, 2)
STAND_IN(miopenSetTensorCastType, 2)

STAND_IN(miopenCreateConvProblem, 3)
STAND_IN(miopenSetProblemTensorDescriptor, 3)
STAND_IN(miopenFuseProblems, 2)
STAND_IN(miopenDestroyProblem, 1)
STAND_IN(miopenSetFindOptionTuning, 2)
STAND_IN(miopenSetFindOptionResultsOrder, 2)
STAND_IN(miopenSetFindOptionWorkspaceLimit, 2)
STAND_IN(miopenSetFindOptionPreallocatedWorkspace, 3)
STAND_IN(miopenSetFindOptionPreallocatedTensor, 3)
STAND_IN(miopenSetFindOptionAttachBinaries, 2)
STAND_IN(miopenDestroyFindOptions, 1)
STAND_IN(miopenFindSolutions, 6)
STAND_IN(miopenLoadSolution, 3)
STAND_IN(miopenRunSolution, 6)
STAND_IN(miopenDestroySolution, 1)
